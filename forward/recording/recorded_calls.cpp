#include "forward/recording/recorded_calls.hpp"

#include "forward/packing/packed_columns.hpp"

namespace hw {
namespace {

using Kind = engine::Call::Kind;

// Rows that a table will reject are recorded too, so their text must not be checked.
Type packed_type(Type type) { return has_offsets(type) ? Type::bytes : type; }

}  // namespace

void pack_call(const engine::Call& call, const engine::Payload& payload, ArrayWriter& to) {
  for (const std::uint64_t field :
       {static_cast<std::uint64_t>(call.kind), std::uint64_t{call.table},
        std::uint64_t{call.partition}, call.count, static_cast<std::uint64_t>(call.time)}) {
    to.put_varint(field);
  }
  if (call.count == 0) return;
  to.put_varint(payload.numbers != nullptr ? 1 : 0);
  if (payload.numbers != nullptr) to.put(payload.numbers, call.count);
  if (call.kind == Kind::malformed) return to.put_bytes(payload.message);
  to.put_varint(payload.columns.size());
  for (const ColumnView& column : payload.columns)
    to.put_varint(static_cast<std::uint32_t>(column.type));
  pack_columns(payload.columns, 0, call.count, to);
}

std::string pack_call(const engine::Call& call, const engine::Payload& payload) {
  ArrayWriter alone;
  pack_call(call, payload, alone);
  return std::string(alone.finish());
}

void RecordedCall::unpack(ArrayReader& from) {
  call = {static_cast<Kind>(from.get_count(static_cast<std::size_t>(Kind::tick))), from.get_count(),
          from.get_count(), from.get_count(kBatchRows), static_cast<Time>(from.get_varint())};
  const bool has_rows = call.kind == Kind::push || call.kind == Kind::malformed;
  if (call.kind < Kind::open || has_rows != (call.count > 0) || !is_plausible(call.time))
    fail_malformed("a call that no run makes");
  numbers_.clear();
  views_.clear();
  if (!has_rows) return;
  if (from.get_varint() != 0) from.get(numbers_, call.count);
  if (call.kind == Kind::malformed) return void(message_ = from.get_bytes());

  std::vector<Type> types(from.get_count(kMaxColumns));
  std::vector<Type> packed;
  for (Type& type : types) {
    type = static_cast<Type>(from.get_count(static_cast<std::size_t>(Type::decimal)));
    packed.push_back(packed_type(type));
  }
  if (!cells_ || cells_->types() != packed) cells_.emplace(packed);
  cells_->clear();
  unpack_columns(from, call.count, *cells_);
  for (ColumnView column : cells_->views()) {
    column.type = types[views_.size()];
    views_.push_back(column);
  }
}

}  // namespace hw

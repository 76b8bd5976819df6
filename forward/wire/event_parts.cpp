#include "forward/wire/event_parts.hpp"

#include "forward/packing/packed_columns.hpp"
#include "forward/packing/packed_inputs.hpp"
#include "forward/wire/strides.hpp"
#include "runtime/base/text.hpp"

namespace hw {
namespace {

std::string read_name(capnp::Text::Reader name) {
  const std::string_view text(name.begin(), name.size());
  if (!is_utf8(text)) fail(Code::corrupt, "the name of a stream or column is not UTF-8");
  return std::string(text);
}

void read_ids(wire::Ids::Reader from, const Streams& streams, Ids& ids) {
  ids.partition = {from.getStream(), from.getPartition()};
  ids.ranges.clear();
  ids.count = 0;
  for_each_id(from, *declared_table(streams, from.getStream()), kMaxEventIds,
              [&](std::uint64_t number) { ids.append(number); });
}

IdSpan span_of(wire::Ids::Reader ids) {
  const auto ranges = ids.getRanges();
  if (ranges.size() == 0) fail(Code::corrupt, "a list of ids is empty");
  const auto last = ranges[ranges.size() - 1];
  return {{ids.getStream(), ids.getPartition()},
          ranges[0].getFirst(),
          last.getFirst() + std::uint64_t{last.getCount() - 1} * last.getStride()};
}

}  // namespace

const std::shared_ptr<const Stream>& declared(const Streams& streams, std::uint32_t index) {
  if (index >= streams.size() || !streams[index]) {
    fail(Code::corrupt, "an event names stream {}, which has not been declared", index);
  }
  return streams[index];
}

const std::shared_ptr<const Stream>& declared_table(const Streams& streams, std::uint32_t index) {
  const auto& table = declared(streams, index);
  if (table->kind != StreamKind::table) fail(Code::corrupt, "{} is not a table", table->name);
  return table;
}

Stream read_stream(wire::Stream::Reader from) {
  Stream stream{from.getIndex(),
                read_name(from.getName()),
                static_cast<StreamKind>(from.getKind()),
                {},
                from.getTimeColumn()};
  const auto fields = from.getColumns();
  if (stream.index >= kMaxStreams || fields.size() > kMaxColumns) {
    fail(Code::corrupt, "a stream is beyond the limits of {} streams and {} columns", kMaxStreams,
         kMaxColumns);
  }
  if (stream.kind < StreamKind::table || stream.kind > StreamKind::output) {
    fail(Code::corrupt, "stream {} is of an unknown kind", stream.name);
  }
  for (const auto field : fields) {
    const auto type = static_cast<Type>(field.getType());
    if (type == Type::null || type > Type::timestamp) {
      fail(Code::corrupt, "stream {} has a column of an unknown type", stream.name);
    }
    const Digits digits{field.getPrecision(), field.getScale()};
    const bool is_decimal = type == Type::text && digits.is_valid();
    stream.columns.push_back({read_name(field.getName()), is_decimal ? Type::decimal : type,
                              is_decimal ? digits : Digits()});
  }
  const auto time = static_cast<std::uint32_t>(stream.time_column);
  if (stream.time_column != -1 &&
      (time >= fields.size() || stream.columns[time].type != Type::timestamp)) {
    fail(Code::corrupt, "the time column of {} is not one of its timestamps", stream.name);
  }
  return stream;
}

InputBlockPtr read_inputs(const WireEvent& event, const Streams& streams) {
  Ids ids;
  if (event.packed) {
    ArrayReader from(*event.packed);
    const std::vector<Type> types = unpack_input_ids(from, ids);
    const auto& table = declared_table(streams, ids.partition.stream);
    check_types(types, *table);
    return std::make_shared<InputBlock>(table, std::move(ids), *event.packed);
  }
  const auto from = event.plain.getInputs();
  read_ids(from.getIds(), streams, ids);
  const auto& table = streams[ids.partition.stream];
  const auto columns = from.getColumns();
  if (columns.size() != table->columns.size()) {
    fail(Code::corrupt, "{} has {} columns, but some inputs have {}", table->name,
         table->columns.size(), columns.size());
  }
  Columns cells(types_of(*table));
  for (unsigned i = 0; i < columns.size(); ++i) {
    cells[i] = read_column(columns[i], table->columns[i], ids.count);
  }
  return std::make_shared<InputBlock>(table, std::move(ids), std::move(cells));
}

void read_expired(const WireEvent& event, const Streams& streams, Ids& into) {
  if (!event.packed) return read_ids(event.plain.getExpired(), streams, into);
  ArrayReader from(*event.packed);
  unpack_ids(from, into);
  declared_table(streams, into.partition.stream);
}

IdSpan span_of(const WireEvent& event) {
  if (!event.packed) {
    return span_of(event.is_inputs() ? event.plain.getInputs().getIds() : event.plain.getExpired());
  }
  ArrayReader from(*event.packed);
  return unpack_span(from);
}

ResultSummary summary_of(const WireEvent& event) {
  if (event.packed) {
    ArrayReader from(*event.packed);
    return unpack_summary(from);
  }
  const auto result = event.plain.getResult();
  const auto row = result.getRow();
  ResultSummary summary{.view = row.getView(), .count = 1};
  summary.first_number = summary.last_number = result.getNumber();
  summary.first_time = summary.last_time = row.getTime();
  for (const auto ids : result.getInputs()) summary.edges.push_back(span_of(ids));
  return summary;
}

}  // namespace hw

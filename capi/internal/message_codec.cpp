#include "capi/internal/message_codec.hpp"

#include "capi/internal/exchange.capnp.h"
#include "forward/wire/column_encoder.hpp"
#include "forward/wire/event_parts.hpp"

namespace hw {
namespace {

using engine::ExchangeMessage;
using Cells = wire::ExchangeMessage::Cells;

void write(const Column& from, Cells::Builder to) {
  to.setType(static_cast<std::uint8_t>(from.type()));
  to.setSize(from.size());
  if (from.size() > 0) ColumnEncoder(from.view(), from.size()).write(to.initColumn());
}

void write(const ExchangeMessage::Ancestors& from, wire::ExchangeMessage::Ancestors::Builder to);

void write(const ExchangeMessage::Partition& from, wire::ExchangeMessage::Partition::Builder to) {
  to.setTable(from.table);
  to.setNumber(from.number);
  to.setState(from.state);
  to.setTableHasRows(from.table_has_rows);
  to.setWatermark(from.watermark);
}

void write(const ExchangeMessage::Rejected& from, wire::ExchangeMessage::Rejected::Builder to) {
  to.setStream(from.stream);
  to.setReason(static_cast<std::uint32_t>(from.reason));
  to.setCount(from.count);
}

void write(const engine::Stats& from, wire::ExchangeMessage::Stats::Builder to) {
  to.setRowsIn(from.rows_in);
  to.setRowsOut(from.rows_out);
  to.setRowsRejected(from.rows_rejected);
  to.setLate(from.rejected[Reason::late]);
  to.setFuture(from.rejected[Reason::future]);
  to.setMalformed(from.rejected[Reason::malformed]);
  to.setError(from.rejected[Reason::error]);
  to.setBytesHeld(from.bytes_held);
}

template <class Item, class List>
void write_all(const std::vector<Item>& from, List to) {
  for (unsigned i = 0; i < from.size(); ++i) write(from[i], to[i]);
}

void write(const ExchangeMessage::Ancestors& from, wire::ExchangeMessage::Ancestors::Builder to) {
  to.setRank(from.rank);
  to.setPartition(from.partition);
  to.setSize(from.size);
  write_all(from.values, to.initValues(from.values.size()));
  write(from.numbers, to.initNumbers());
  write(from.times, to.initTimes());
  write(from.parent_counts, to.initParentCounts());
  write(from.parents, to.initParents());
}

template <class Entry>
void widen(const PackedCells& cells, std::size_t size, Column& into) {
  auto* integers = into.extend<std::uint64_t>(size);
  const PackedCells local = cells;  // so that the stores cannot be thought to change it
  for (std::size_t row = 0; row < size; ++row) {
    integers[row] = static_cast<std::uint64_t>(local.base) + local.load<Entry>(row);
  }
}

Column read(Cells::Reader from) {
  const auto type = static_cast<Type>(from.getType());
  if (type < Type::boolean || type > Type::decimal) fail(Code::corrupt, "a column has no type");
  Column column(type);
  const std::size_t size = from.getSize();
  if (size == 0) return column;
  const PackedCells cells = read_cells(from.getColumn(), {"of a message", type}, size);
  switch (cells.nulls == nullptr ? cells.width : 0) {
    case 1:
      widen<std::uint8_t>(cells, size, column);
      break;
    case 2:
      widen<std::uint16_t>(cells, size, column);
      break;
    case 4:
      widen<std::uint32_t>(cells, size, column);
      break;
    case 8:
      widen<std::uint64_t>(cells, size, column);
      break;
    default:
      for (std::size_t row = 0; row < size; ++row) column.append(cells.value(row));
  }
  return column;
}

ExchangeMessage::Ancestors read(wire::ExchangeMessage::Ancestors::Reader from);

ExchangeMessage::Partition read(wire::ExchangeMessage::Partition::Reader from) {
  return {from.getTable(), from.getNumber(), from.getState(), from.getTableHasRows(),
          from.getWatermark()};
}

ExchangeMessage::Rejected read(wire::ExchangeMessage::Rejected::Reader from) {
  return {from.getStream(), static_cast<Reason>(from.getReason()), from.getCount()};
}

engine::Stats read(wire::ExchangeMessage::Stats::Reader from) {
  return {from.getRowsIn(),
          from.getRowsOut(),
          from.getRowsRejected(),
          {{from.getLate(), from.getFuture(), from.getMalformed(), from.getError()}},
          from.getBytesHeld()};
}

std::uint32_t read(std::uint32_t number) { return number; }

template <class List>
auto read_all(List from) {
  std::vector<decltype(read(from[0]))> items;
  items.reserve(from.size());
  for (const auto item : from) items.push_back(read(item));
  return items;
}

ExchangeMessage::Ancestors read(wire::ExchangeMessage::Ancestors::Reader from) {
  return {from.getRank(),
          from.getPartition(),
          from.getSize(),
          read_all(from.getValues()),
          read(from.getNumbers()),
          read(from.getTimes()),
          read(from.getParentCounts()),
          read(from.getParents())};
}

}  // namespace

Words encode_message(const ExchangeMessage& message) {
  // Enough for most, as numbers are narrower on the wire.
  capnp::MallocMessageBuilder builder(256 + message.bytes_held() / 32);
  auto to = builder.initRoot<wire::ExchangeMessage>();
  to.setSize(message.size);
  to.setLayout(kj::arrayPtr(message.layout.data(), message.layout.size()));
  write_all(message.values, to.initValues(message.values.size()));
  write(message.times, to.initTimes());
  write(message.places, to.initPlaces());
  write_all(message.ancestors, to.initAncestors(message.ancestors.size()));
  write_all(message.partitions, to.initPartitions(message.partitions.size()));
  write_all(message.rejected, to.initRejected(message.rejected.size()));
  to.setSender(message.sender);
  write_all(message.stats, to.initStats(message.stats.size()));
  return serialize(builder);
}

ExchangeMessage decode_message(std::string_view bytes) {
  if (bytes.empty() || bytes.size() % sizeof(std::uint64_t) != 0) {
    fail(Code::corrupt, "a worker's message has {} bytes, which is no whole number of words",
         bytes.size());
  }
  Words words;
  std::memcpy(words.extend(bytes.size() / sizeof(std::uint64_t)), bytes.data(), bytes.size());
  return reading("a worker's message", [&] {
    UntrustedMessage received(words);
    const auto from = received.getRoot<wire::ExchangeMessage>();
    return ExchangeMessage{from.getSize(),
                           read_all(from.getLayout()),
                           read_all(from.getValues()),
                           read(from.getTimes()),
                           read(from.getPlaces()),
                           read_all(from.getAncestors()),
                           read_all(from.getPartitions()),
                           read_all(from.getRejected()),
                           from.getSender(),
                           read_all(from.getStats())};
  });
}

}  // namespace hw

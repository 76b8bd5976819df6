#include "forward/host/parcel_codec.hpp"

#include "forward/frames/column_encoder.hpp"
#include "forward/frames/event_parts.hpp"
#include "forward/host/parcel.capnp.h"

namespace hw {
namespace {

using engine::Parcel;
using Cells = wire::Parcel::Cells;

void write(const Column& from, Cells::Builder to) {
  to.setType(static_cast<std::uint8_t>(from.type()));
  to.setSize(from.size());
  if (from.size() > 0) ColumnEncoder(from.view(), from.size()).write(to.initColumn());
}

void write(const Parcel::Ancestors& from, wire::Parcel::Ancestors::Builder to);

void write(const Parcel::Partition& from, wire::Parcel::Partition::Builder to) {
  to.setTable(from.table);
  to.setNumber(from.number);
  to.setState(from.state);
  to.setTableHasRows(from.table_has_rows);
  to.setWatermark(from.watermark);
}

void write(const Parcel::Rejected& from, wire::Parcel::Rejected::Builder to) {
  to.setStream(from.stream);
  to.setReason(static_cast<std::uint32_t>(from.reason));
  to.setCount(from.count);
}

template <class Item, class List>
void write_all(const std::vector<Item>& from, List to) {
  for (unsigned i = 0; i < from.size(); ++i) write(from[i], to[i]);
}

void write(const Parcel::Ancestors& from, wire::Parcel::Ancestors::Builder to) {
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
  if (type < Type::boolean || type > Type::timestamp) fail(Code::corrupt, "a column has no type");
  Column column(type);
  const std::size_t size = from.getSize();
  if (size == 0) return column;
  const PackedCells cells = read_cells(from.getColumn(), {"of a parcel", type}, size);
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

Parcel::Ancestors read(wire::Parcel::Ancestors::Reader from);

Parcel::Partition read(wire::Parcel::Partition::Reader from) {
  return {from.getTable(), from.getNumber(), from.getState(), from.getTableHasRows(),
          from.getWatermark()};
}

Parcel::Rejected read(wire::Parcel::Rejected::Reader from) {
  return {from.getStream(), static_cast<Reason>(from.getReason()), from.getCount()};
}

std::uint32_t read(std::uint32_t number) { return number; }

template <class List>
auto read_all(List from) {
  std::vector<decltype(read(from[0]))> items;
  items.reserve(from.size());
  for (const auto item : from) items.push_back(read(item));
  return items;
}

Parcel::Ancestors read(wire::Parcel::Ancestors::Reader from) {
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

Words encode_parcel(const Parcel& parcel) {
  // Enough for most, as numbers are narrower on the wire.
  capnp::MallocMessageBuilder message(256 + parcel.bytes_held() / 32);
  auto to = message.initRoot<wire::Parcel>();
  to.setSize(parcel.size);
  to.setLayout(kj::arrayPtr(parcel.layout.data(), parcel.layout.size()));
  write_all(parcel.values, to.initValues(parcel.values.size()));
  write(parcel.times, to.initTimes());
  write(parcel.places, to.initPlaces());
  write_all(parcel.ancestors, to.initAncestors(parcel.ancestors.size()));
  write_all(parcel.partitions, to.initPartitions(parcel.partitions.size()));
  write_all(parcel.rejected, to.initRejected(parcel.rejected.size()));
  return serialize(message);
}

Parcel decode_parcel(std::string_view bytes) {
  if (bytes.empty() || bytes.size() % sizeof(std::uint64_t) != 0) {
    fail(Code::corrupt, "a parcel has {} bytes, which is no whole number of words", bytes.size());
  }
  Words words;
  std::memcpy(words.extend(bytes.size() / sizeof(std::uint64_t)), bytes.data(), bytes.size());
  return reading("a parcel", [&] {
    UntrustedMessage message(words);
    const auto from = message.getRoot<wire::Parcel>();
    return Parcel{from.getSize(),
                  read_all(from.getLayout()),
                  read_all(from.getValues()),
                  read(from.getTimes()),
                  read(from.getPlaces()),
                  read_all(from.getAncestors()),
                  read_all(from.getPartitions()),
                  read_all(from.getRejected())};
  });
}

}  // namespace hw

#include "forward/wire/event_parts.hpp"

#include <numeric>

#include "runtime/base/text.hpp"

namespace hw {
namespace {

std::string read_name(capnp::Text::Reader name) {
  const std::string_view text(name.begin(), name.size());
  if (!is_utf8(text)) fail(Code::corrupt, "the name of a stream or column is not UTF-8");
  return std::string(text);
}

// Reads one column of an `inputs` event, and counts its bytes.
class CellReader {
 public:
  CellReader(const Field& field, std::size_t rows, std::size_t& bytes)
      : field_(field), rows_(rows), bytes_(bytes) {}

  PackedCells read(wire::Column::Reader column) {
    cells_.type = field_.type;
    cells_.base = column.getBase();
    const auto nulls = column.getNulls();
    if (nulls.size() != 0) cells_.nulls = array(nulls, 1);
    if (field_.type == Type::boolean && column.isBooleans()) {
      cells_.cells = array(column.getBooleans(), 1);
    } else if (field_.type == Type::real && column.isDoubles()) {
      cells_.cells = array(column.getDoubles(), 64);
    } else if (has_offsets(field_.type) && column.isBytes()) {
      read_text(column.getBytes());
    } else if (field_.type == Type::bigint || field_.type == Type::timestamp) {
      read_integers(column);
    } else {
      refuse("cells of another type");
    }
    return cells_;
  }

 private:
  [[noreturn]] void refuse(std::string_view what) const {
    fail(Code::corrupt, "column {} of some inputs has {}", field_.name, what);
  }

  const std::uint8_t* array(capnp::AnyList::Reader list, std::size_t bits) {
    const auto raw = list.getRawBytes();
    if (list.size() != rows_ || raw.size() != (rows_ * bits + 7) / 8) {
      refuse("the wrong number of cells");
    }
    bytes_ += raw.size();
    return raw.begin();
  }

  void read_integers(wire::Column::Reader column) {
    const auto take = [&](capnp::AnyList::Reader list, std::uint32_t width) {
      cells_.width = width;
      cells_.cells = array(list, 8 * width);
    };
    if (column.isIntegers8()) return take(column.getIntegers8(), 1);
    if (column.isIntegers16()) return take(column.getIntegers16(), 2);
    if (column.isIntegers32()) return take(column.getIntegers32(), 4);
    if (column.isIntegers64()) return take(column.getIntegers64(), 8);
    refuse("cells of another type");
  }

  void read_text(wire::Column::Bytes::Reader from) {
    const std::string_view text = view_of(from.getData());
    cells_.cells = array(from.getEnds(), 32);
    cells_.text = text.data();
    bytes_ += text.size();
    std::uint32_t start = 0;
    for (std::size_t row = 0; row < rows_; ++row) {
      const auto end = cells_.load<std::uint32_t>(row);
      if (end < start || end > text.size()) refuse("a cell outside its bytes");
      start = end;
    }
    if (field_.type != Type::text) return;
    const bool is_ascii = (std::accumulate(text.begin(), text.end(), 0, std::bit_or()) & 0x80) == 0;
    for (std::size_t row = 0; !is_ascii && row < rows_; ++row) {
      if (!is_utf8(cells_.value(row).bytes)) refuse("text that is not UTF-8");
    }
  }

  const Field& field_;
  std::size_t rows_;
  std::size_t& bytes_;
  PackedCells cells_;
};

}  // namespace

const std::shared_ptr<const Stream>& declared(const Streams& streams, std::uint32_t index) {
  if (index >= streams.size() || !streams[index]) {
    fail(Code::corrupt, "an event names stream {}, which has not been declared", index);
  }
  return streams[index];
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
    stream.columns.push_back({read_name(field.getName()), type});
  }
  const auto time = static_cast<std::uint32_t>(stream.time_column);
  if (stream.time_column != -1 &&
      (time >= fields.size() || stream.columns[time].type != Type::timestamp)) {
    fail(Code::corrupt, "the time column of {} is not one of its timestamps", stream.name);
  }
  return stream;
}

void read_ids(wire::Ids::Reader from, const Streams& streams, std::size_t most, Ids& ids) {
  const Stream& table = *declared(streams, from.getStream());
  if (table.kind != StreamKind::table) fail(Code::corrupt, "{} is not a table", table.name);
  ids.stream = table.index;
  ids.partition = from.getPartition();
  ids.ranges.clear();
  ids.count = 0;
  std::uint64_t last = 0;
  for (const auto entry : from.getRanges()) {
    const IdRange range{entry.getFirst(), entry.getCount(), entry.getStride()};
    if (range.count == 0 || range.stride == 0 || range.at(range.count - 1) < range.first ||
        (ids.count > 0 && range.first <= last)) {
      fail(Code::corrupt, "some ids of {} do not ascend", table.name);
    }
    last = range.at(range.count - 1);
    ids.count += range.count;
    if (ids.count > most) {
      fail(Code::corrupt, "an event names more inputs of {} than the {} that it can", table.name,
           most);
    }
    ids.ranges.push_back(range);
  }
  if (ids.count == 0) fail(Code::corrupt, "a list of ids of {} is empty", table.name);
}

PackedCells read_cells(wire::Column::Reader from, const Field& field, std::size_t rows) {
  std::size_t bytes = 0;
  return CellReader(field, rows, bytes).read(from);
}

InputBlockPtr read_inputs(wire::Inputs::Reader from, const Streams& streams,
                          std::shared_ptr<const Words> message) {
  auto block = std::make_shared<InputBlock>();
  read_ids(from.getIds(), streams, kMaxEventIds, block->ids);
  block->table = streams[block->ids.stream];
  block->message = std::move(message);
  const auto& fields = block->table->columns;
  const auto columns = from.getColumns();
  if (columns.size() != fields.size()) {
    fail(Code::corrupt, "{} has {} columns, but some inputs have {}", block->table->name,
         fields.size(), columns.size());
  }
  block->columns.reserve(fields.size());
  for (unsigned i = 0; i < fields.size(); ++i) {
    block->columns.push_back(
        CellReader(fields[i], block->ids.count, block->cell_bytes).read(columns[i]));
  }
  return block;
}

}  // namespace hw

#include "runtime/provenance/tracker/cells.hpp"

#include <algorithm>
#include <bit>

#include "runtime/base/error.hpp"
#include "runtime/base/text.hpp"

namespace hw::tracker {
namespace {

std::int64_t to_cell(const Value& value) {
  if (value.type == Type::real) return std::bit_cast<std::int64_t>(value.real);
  return has_offsets(value.type) ? std::ssize(value.bytes) : value.integer;
}

std::int64_t cell_at(const AncestryNode& node, std::size_t column) {
  std::int64_t cell = 0;
  std::memcpy(&cell, node.cells() + column * kCellBytes, kCellBytes);
  return cell;
}

}  // namespace

CheckedRows::CheckedRows(const Stream& stream, std::span<const Value> row)
    : stream_(stream), row_(row), count_(1) {
  for (const Value& value : row) plain_ &= is_plain(value.type);
  if (!plain_ || (stream.time_column >= 0 && !in_range(row[stream.time_column].integer))) check(0);
}

CheckedRows::CheckedRows(const Stream& stream, std::span<const ColumnView> columns,
                         std::size_t count)
    : stream_(stream), columns_(columns), count_(count) {
  for (const ColumnView& column : columns) {
    plain_ &= is_plain(column.type) &&
              (column.nulls == nullptr ||
               std::all_of(column.nulls, column.nulls + count, std::logical_not()));
  }
  if (plain_ && stream.time_column < 0) return;
  const Time* times = plain_ ? columns[stream.time_column].cells<Time>() : nullptr;
  for (std::size_t row = 0; row < count; ++row) {
    if (times == nullptr || !in_range(times[row])) check(row);
  }
}

void CheckedRows::check(std::size_t row) const {
  std::size_t text = 0;
  for (std::size_t column = 0; column < stream_.columns.size(); ++column) {
    const Value value = at(row, column);
    const auto refuse = [&](Code code, std::string_view why) {
      fail(code, "{}{}: {} {}", stream_.name,
           count_ > 1 ? fmt::format(", row {} of the batch", row) : "",
           stream_.columns[column].name, why);
    };
    text += value.bytes.size();
    if (text > kMaxRowBytes) refuse(Code::limit, "takes the row past 16 MiB");
    if (value.type == Type::text && !is_utf8(value.bytes)) {
      refuse(Code::invalid_argument, "is not UTF-8");
    }
    if (const Digits digits = stream_.columns[column].digits;
        value.type == Type::decimal && !is_canonical(value.bytes, digits)) {
      refuse(Code::invalid_argument,
             fmt::format("is not a {} with exactly {} digits after its point", digits.name(),
                         digits.scale));
    }
    if (static_cast<std::int32_t>(column) != stream_.time_column) continue;
    if (value.type == Type::null) refuse(Code::invalid_argument, "is NULL, but is the event time");
    if (!in_range(value.integer)) refuse(Code::invalid_argument, "is outside the years 1 to 9999");
  }
}

std::size_t CheckedRows::measure(std::size_t row) const {
  const std::size_t width = stream_.columns.size();
  std::size_t text = 0;
  bool has_nulls = false;
  for (std::size_t column = 0; column < width; ++column) {
    const Value value = at(row, column);
    text += value.bytes.size();
    has_nulls |= value.type == Type::null;
  }
  return width * (kCellBytes + (has_nulls ? 1 : 0)) + text;
}

void CheckedRows::write_any(std::size_t row, AncestryNode& node) const {
  const std::size_t width = stream_.columns.size();
  char* end = node.cells();
  for (std::size_t column = 0; column < width; ++column) {
    const Value value = at(row, column);
    const std::int64_t cell = to_cell(value);
    std::memcpy(end, &cell, kCellBytes);
    end += kCellBytes;
    if (value.type == Type::null) node.has_nulls = true;
  }
  if (plain_) return;
  for (std::size_t column = 0; node.has_nulls && column < width; ++column) {
    *end++ = at(row, column).type == Type::null ? 1 : 0;
  }
  for (std::size_t column = 0; column < width; ++column) {
    if (!has_offsets(stream_.columns[column].type)) continue;
    end = std::ranges::copy(at(row, column).bytes, end).out;
  }
}

void check_time(Time time, std::string_view what) {
  if (in_range(time)) return;
  fail(Code::invalid_argument, "{} is {}, which is outside the years 1 to 9999", what, time);
}

void read_cells(const AncestryNode& node, const Stream& stream, std::vector<Value>& into) {
  const std::size_t width = stream.columns.size();
  const char* nulls = node.cells() + width * kCellBytes;
  const char* text = nulls + (node.has_nulls ? width : 0);
  into.resize(width);
  for (std::size_t column = 0; column < width; ++column) {
    Value& value = into[column] = {};
    if (node.has_nulls && nulls[column] != 0) continue;
    value.type = stream.columns[column].type;
    const std::int64_t cell = cell_at(node, column);
    if (value.type == Type::real) {
      value.real = std::bit_cast<double>(cell);
    } else if (has_offsets(value.type)) {
      value.bytes = {text, static_cast<std::size_t>(cell)};
      text += cell;
    } else {
      value.integer = cell;
    }
  }
}

Time input_time(const AncestryNode& node, const Stream& table) {
  return table.time_column < 0 ? kNoTime : cell_at(node, table.time_column);
}

bool same_cells(const AncestryNode& node, const Stream& stream, std::span<const Value> row) {
  std::vector<Value> stored;
  read_cells(node, stream, stored);
  return std::ranges::equal(stored, row, [](const Value& left, const Value& right) {
    return left.type == right.type && to_cell(left) == to_cell(right) && left.bytes == right.bytes;
  });
}

}  // namespace hw::tracker

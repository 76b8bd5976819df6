#pragma once

#include <cstring>
#include <span>
#include <vector>

#include "runtime/columns/column.hpp"
#include "runtime/columns/stream.hpp"
#include "runtime/provenance/tracker/node.hpp"

// A node stores its row as eight bytes for each column (the value, or the length of text), then a
// byte for each column if any is NULL, then the text.
namespace hw::tracker {

inline constexpr std::size_t kCellBytes = 8;

// Whether its cells can be copied to a node as they are.
constexpr bool is_plain(Type type) {
  return type == Type::bigint || type == Type::real || type == Type::timestamp;
}

constexpr bool in_range(Time time) { return time >= kEarliestTime && time <= kLatestTime; }

// Borrowed rows on their way into nodes. Their types are already known to be the stream's; the
// constructors refuse bad text, rows that are too large, and a table's row without a valid time.
class CheckedRows {
 public:
  CheckedRows(const Stream& stream, std::span<const Value> row);
  CheckedRows(const Stream& stream, std::span<const ColumnView> columns, std::size_t count);
  // One row of plain types and no NULL, as the bits of its cells.
  CheckedRows(const Stream& stream, std::span<const std::int64_t> cells)
      : stream_(stream), cells_(cells), count_(1) {
    if (stream.time_column >= 0 && !in_range(cells[stream.time_column])) check(0);
  }

  // What the row takes in a node.
  std::size_t bytes(std::size_t row) const {
    return plain_ ? kCellBytes * stream_.columns.size() : measure(row);
  }

  void write(std::size_t row, AncestryNode& node) const {
    if (!plain_ || !row_.empty()) return write_any(row, node);
    char* cell = node.cells();
    for (const std::int64_t& bits : cells_) {
      std::memcpy(cell, &bits, kCellBytes);
      cell += kCellBytes;
    }
    for (const ColumnView& column : columns_) {
      std::memcpy(cell, column.cells<char>() + row * kCellBytes, kCellBytes);
      cell += kCellBytes;
    }
  }

 private:
  Value at(std::size_t row, std::size_t column) const {
    if (!cells_.empty()) return {stream_.columns[column].type, cells_[column]};
    return columns_.empty() ? row_[column] : columns_[column].value(row);
  }
  void check(std::size_t row) const;
  std::size_t measure(std::size_t row) const;
  void write_any(std::size_t row, AncestryNode& node) const;

  const Stream& stream_;
  // One of these three holds the rows.
  std::span<const std::int64_t> cells_;
  std::span<const Value> row_;
  std::span<const ColumnView> columns_;
  std::size_t count_;
  bool plain_ = true;  // every cell is a number of eight bytes
};

void check_time(Time time, std::string_view what);

// Replaces `into` with the node's cells, whose text stays in the node.
void read_cells(const AncestryNode& node, const Stream& stream, std::vector<Value>& into);
Time input_time(const AncestryNode& node, const Stream& table);
bool same_cells(const AncestryNode& node, const Stream& stream, std::span<const Value> row);

}  // namespace hw::tracker

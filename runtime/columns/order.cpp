#include "runtime/columns/order.hpp"

#include <algorithm>
#include <bit>

namespace hw {
namespace {

// A number that never orders two cells against their own order, and mostly tells them apart.
std::uint64_t prefix_of(const ColumnView& column, const SortKey& key, std::uint32_t row) {
  constexpr std::uint64_t kSign = std::uint64_t{1} << 63;
  if (column.is_null(row)) return key.nulls_first ? 0 : ~std::uint64_t{0};
  const Value cell = column.value(row);
  std::uint64_t prefix = static_cast<std::uint64_t>(cell.integer) ^ kSign;
  if (cell.type == Type::real) {
    const auto bits = std::bit_cast<std::uint64_t>(canonical(cell.real));
    prefix = bits >= kSign ? ~bits : bits | kSign;
  } else if (cell.type == Type::decimal) {
    const Int128 units = std::clamp<Int128>(read_decimal(cell.bytes).units, INT64_MIN, INT64_MAX);
    prefix = static_cast<std::uint64_t>(units) ^ kSign;
  } else if (has_offsets(cell.type)) {
    for (std::size_t i = 0; i < sizeof prefix; ++i) {
      prefix = prefix << 8 | (i < cell.bytes.size() ? static_cast<std::uint8_t>(cell.bytes[i]) : 0);
    }
  }
  return key.descends ? ~prefix : prefix;
}

}  // namespace

bool sql_less(const Value& left, const Value& right) {
  if (left.type == Type::real) return sql_less(left.real, right.real);
  if (left.type == Type::decimal) return decimal_less(left.bytes, right.bytes);
  return has_offsets(left.type) ? left.bytes < right.bytes : left.integer < right.integer;
}

int compare_rows(Views columns, std::span<const SortKey> keys, std::uint32_t a, std::uint32_t b) {
  for (const SortKey& key : keys) {
    const ColumnView& column = columns[key.column];
    if (column.is_null(a) != column.is_null(b))
      return column.is_null(a) == key.nulls_first ? -1 : 1;
    if (column.is_null(a)) continue;
    const int order = with_cell_type(column.type, [&]<class Cell>(Cell) {
      const Cell left = column.at<Cell>(a);
      const Cell right = column.at<Cell>(b);
      if constexpr (std::is_same_v<Cell, std::string_view>) {
        if (column.type == Type::decimal)
          return decimal_less(right, left) - decimal_less(left, right);
      }
      return sql_less(right, left) - sql_less(left, right);
    });
    if (order != 0) return key.descends ? -order : order;
  }
  return 0;
}

void sort_rows(Views columns, std::span<const SortKey> keys, std::span<std::uint32_t> rows) {
  if (keys.empty() || rows.size() < 2) return;
  struct Entry {
    std::uint64_t prefix;
    std::uint32_t row;
    std::uint32_t place;
  };
  Buffer<Entry> entries;
  for (std::uint32_t place = 0; place < rows.size(); ++place) {
    entries.push_back(
        {prefix_of(columns[keys[0].column], keys[0], rows[place]), rows[place], place});
  }
  std::sort(entries.begin(), entries.end(), [&](const Entry& a, const Entry& b) {
    if (a.prefix != b.prefix) return a.prefix < b.prefix;
    const int order = compare_rows(columns, keys, a.row, b.row);
    return order != 0 ? order < 0 : a.place < b.place;
  });
  std::ranges::transform(entries, rows.begin(), &Entry::row);
}

}  // namespace hw

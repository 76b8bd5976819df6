#include "runtime/columns/validation.hpp"

#include <fmt/core.h>

#include "runtime/base/text.hpp"
#include "runtime/base/time.hpp"

namespace hw {
namespace {

// If the whole is UTF-8 and no cell starts inside a character, so is each cell.
bool is_all_utf8(const ColumnView& column, std::size_t count) {
  const char* bytes = column.cells<char>();
  const std::uint32_t end = column.offsets[count];
  if (!is_utf8({bytes + column.offsets[0], end - column.offsets[0]})) return false;
  return std::none_of(column.offsets, column.offsets + count, [&](std::uint32_t offset) {
    return offset < end && (bytes[offset] & 0xC0) == 0x80;
  });
}

}  // namespace

void find_malformed(const Stream& stream, Views columns, std::size_t count, Failures& malformed) {
  malformed.clear();
  const auto note_each = [&](std::string_view subject, std::string_view fault, auto is_faulty) {
    for (std::uint32_t row = 0; row < count; ++row) {
      if (is_faulty(row)) malformed.push_back({row, fmt::format("{} {}", subject, fault)});
    }
  };
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const ColumnView& column = columns[i];
    const std::string& name = stream.columns[i].name;
    if (static_cast<std::int32_t>(i) == stream.time_column) {
      if (column.nulls == nullptr) continue;
      note_each(name, "is the event time, and may not be NULL",
                [&](auto row) { return column.is_null(row); });
    } else if (column.type == Type::timestamp) {
      note_each(name, "is not in the years 1 to 9999", [&](auto row) {
        const Time time = column.at<Time>(row);
        return (time < kEarliestTime || time > kLatestTime) && !column.is_null(row);
      });
    } else if (column.type == Type::decimal) {
      const Digits digits = stream.columns[i].digits;
      note_each(name, "is not a " + digits.name(), [&](auto row) {
        return !column.is_null(row) && !is_canonical(column.at<std::string_view>(row), digits);
      });
    } else if (column.type == Type::text && !is_all_utf8(column, count)) {
      note_each(name, "is not UTF-8", [&](auto row) {
        return !column.is_null(row) && !is_utf8(column.at<std::string_view>(row));
      });
    }
  }
  if (variable_bytes(columns, 0, count) > kMaxRowBytes) {
    note_each("the row", fmt::format("has more than {} MiB of text and bytes", kMaxRowBytes >> 20),
              [&](auto row) { return variable_bytes(columns, row) > kMaxRowBytes; });
  }
  keep_first_of_each_row(malformed);
}

bool is_well_formed(Type type, std::string_view cell) {
  return type == Type::decimal ? digits_of(cell).has_value() : type != Type::text || is_utf8(cell);
}

void keep_first_of_each_row(Failures& malformed) {
  std::stable_sort(malformed.begin(), malformed.end(),
                   [](const Failure& a, const Failure& b) { return a.row < b.row; });
  const auto same_row = [](const Failure& a, const Failure& b) { return a.row == b.row; };
  malformed.erase(std::unique(malformed.begin(), malformed.end(), same_row), malformed.end());
}

}  // namespace hw

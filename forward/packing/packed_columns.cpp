#include "forward/packing/packed_columns.hpp"

#include <bit>
#include <cstring>
#include <numeric>
#include <string>

#include "runtime/base/error.hpp"
#include "runtime/base/text.hpp"

namespace hw {
namespace {

// A column is packed a page at a time, which bounds the scratch space.
constexpr std::size_t kPageRows = 4096;
constexpr std::size_t kMaxPrefix = 8;
constexpr std::size_t kShortCell = 16;
// LZ4 needs some bytes in each cell to find matches, and is slow on cells that have few.
constexpr std::size_t kCompressibleCell = 12;
constexpr std::size_t kCompressiblePage = 256;

// The bytes with which every cell that is not empty begins, such as the `meter-` of ids.
std::string_view common_prefix(const ColumnView& column, std::size_t rows) {
  const char* text = column.cells<char>();
  const std::uint32_t* offsets = column.offsets;
  const auto start_of = [&, end = offsets[rows]](std::uint32_t offset) {
    std::uint64_t word = 0;
    if (end - offset >= sizeof word) [[likely]] {
      std::memcpy(&word, text + offset, sizeof word);
    } else {
      std::memcpy(&word, text + offset, end - offset);
    }
    return word;
  };
  if (rows < 2 || offsets[rows] == offsets[0]) return {};
  const std::uint64_t first = start_of(offsets[0]);
  std::uint64_t differences = 0;
  std::size_t shortest = kMaxPrefix;
  for (std::size_t row = 0; row < rows && (differences & 0xff) == 0; ++row) {
    const std::size_t size = offsets[row + 1] - offsets[row];
    if (size == 0) continue;
    shortest = std::min(shortest, size);
    differences |= start_of(offsets[row]) ^ first;
  }
  return {text + offsets[0], std::min<std::size_t>(shortest, std::countr_zero(differences) / 8)};
}

void strip_prefix(const ColumnView& column, std::size_t rows, std::size_t prefix,
                  Buffer<char>& into) {
  const char* text = column.cells<char>();
  const std::uint32_t* offsets = column.offsets;
  const std::size_t end = offsets[rows];
  into.resize(end - offsets[0] + kShortCell);
  char* to = into.data();
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t start = offsets[row] + prefix;
    if (start > offsets[row + 1]) continue;
    const std::size_t size = offsets[row + 1] - start;
    // A copy of a fixed size is one instruction, and the next cell overwrites the excess.
    if (size <= kShortCell && start + kShortCell <= end) [[likely]] {
      std::memcpy(to, text + start, kShortCell);
    } else {
      std::memcpy(to, text + start, size);
    }
    to += size;
  }
  into.resize(to - into.data());
}

void pack_text(const ColumnView& column, std::size_t rows, ArrayWriter& to) {
  const std::string_view prefix = common_prefix(column, rows);
  std::string_view text(column.cells<char>() + column.offsets[0],
                        column.offsets[rows] - column.offsets[0]);
  Buffer<char> stripped;
  if (!prefix.empty()) {
    strip_prefix(column, rows, prefix.size(), stripped);
    text = {stripped.data(), stripped.size()};
  }
  to.put_lengths(column.offsets[0], column.offsets + 1, rows);
  to.put_bytes(prefix);
  to.put_bytes(text, text.size() >= std::max(kCompressiblePage, kCompressibleCell * rows));
}

void pack_page(const ColumnView& column, std::size_t rows, ArrayWriter& to) {
  const bool has_nulls =
      column.nulls != nullptr &&
      std::accumulate(column.nulls, column.nulls + rows, std::uint8_t{0}, std::bit_or<>()) != 0;
  to.put_varint(has_nulls ? 1 : 0);
  if (has_nulls) to.put(column.nulls, rows);
  if (has_offsets(column.type)) {
    pack_text(column, rows, to);
  } else if (column.type == Type::boolean) {
    to.put(column.cells<std::uint8_t>(), rows);
  } else if (column.type == Type::real) {
    to.put_blocks(rows, [&](std::size_t first, std::size_t size, std::uint64_t* into) {
      std::memcpy(into, column.cells<double>() + first, size * sizeof(double));
    });
  } else {
    to.put(column.cells<std::int64_t>(), rows);
  }
}

void unpack_text(ArrayReader& from, std::span<const std::uint64_t> lengths,
                 std::span<const std::uint64_t> nulls, Column& into) {
  std::string cell(from.get_bytes());
  const std::size_t prefix = cell.size();
  if (prefix > kMaxPrefix) fail_malformed("a prefix of more than 8 bytes");
  std::string_view rest = from.get_bytes();
  for (std::size_t row = 0; row < lengths.size(); ++row) {
    std::string_view bytes;
    if (lengths[row] != 0) {
      if (lengths[row] < prefix || lengths[row] - prefix > rest.size()) {
        fail_malformed("a cell outside its bytes");
      }
      bytes = rest.substr(0, lengths[row] - prefix);
      rest.remove_prefix(bytes.size());
      if (prefix > 0) bytes = cell.erase(prefix).append(bytes);
    }
    const bool is_null = !nulls.empty() && nulls[row] != 0;
    if (is_null) bytes = {};
    if (into.type() == Type::decimal && !is_null && !digits_of(bytes))
      fail_malformed("a DECIMAL that is no number");
    if (into.type() == Type::text && !is_utf8(bytes)) fail_malformed("text that is not UTF-8");
    into.append_bytes(bytes);
  }
}

void unpack_page(ArrayReader& from, std::size_t rows, Column& into) {
  Buffer<std::uint64_t> nulls;
  if (from.get_varint() != 0) from.get(nulls, rows);
  Buffer<std::uint64_t> values;
  from.get(values, rows);
  if (has_offsets(into.type())) {
    unpack_text(from, values, nulls, into);
  } else if (into.type() == Type::boolean) {
    std::ranges::transform(values, into.extend<std::uint8_t>(rows),
                           [](std::uint64_t value) { return value != 0 ? 1 : 0; });
  } else {
    std::memcpy(into.extend<std::uint64_t>(rows), values.data(), rows * sizeof(std::uint64_t));
  }
  for (std::size_t row = 0; row < nulls.size(); ++row) {
    if (nulls[row] != 0) into.set_null(into.size() - rows + row);
  }
}

}  // namespace

void pack_types(const Stream& stream, ArrayWriter& to) {
  to.put_varint(stream.columns.size());
  for (const Field& field : stream.columns)
    to.put_varint(static_cast<std::uint32_t>(sent_type(field.type)));
}

std::vector<Type> unpack_types(ArrayReader& from) {
  std::vector<Type> types(from.get_count(kMaxColumns));
  for (Type& type : types) {
    type = static_cast<Type>(from.get_count());
    if (type == Type::null || type > Type::timestamp) fail_malformed("a column of an unknown type");
  }
  return types;
}

void check_types(std::span<const Type> types, const Stream& stream) {
  if (std::ranges::equal(types, stream.columns, {}, {},
                         [](const Field& field) { return sent_type(field.type); }))
    return;
  fail(Code::corrupt, "some rows of {} have other columns than were declared", stream.name);
}

void pack_columns(Views columns, std::size_t first_row, std::size_t rows, ArrayWriter& to) {
  for (const ColumnView& column : columns) {
    for (std::size_t done = 0; done < rows; done += kPageRows) {
      pack_page(column.from(first_row + done), std::min(kPageRows, rows - done), to);
    }
  }
}

void unpack_columns(ArrayReader& from, std::size_t rows, Columns& into) {
  for (std::size_t column = 0; column < into.width(); ++column) {
    for (std::size_t done = 0; done < rows; done += kPageRows) {
      unpack_page(from, std::min(kPageRows, rows - done), into[column]);
    }
  }
}

}  // namespace hw

#include "runtime/results/packed_row.hpp"

#include "runtime/base/text.hpp"
#include "runtime/checkpoint/archive.hpp"
#include "runtime/columns/validation.hpp"

namespace hw::engine {

std::string pack_row(Views columns, std::size_t row) {
  const std::size_t text_bytes = variable_bytes(columns, row);
  std::string packed;
  if (text_bytes > kMaxRowBytes) return packed;
  packed.reserve(columns.size() * (1 + sizeof(std::int64_t)) + text_bytes);
  for (const ColumnView& column : columns) {
    Value cell = column.value(row);
    if (cell.type == Type::decimal && !is_well_formed(cell.type, cell.bytes))
      cell.type = Type::text;
    if (cell.type == Type::text && !is_utf8(cell.bytes)) cell.type = Type::bytes;
    packed += static_cast<char>(cell.type);
    if (cell.type == Type::null) continue;
    if (cell.type == Type::real) cell.integer = std::bit_cast<std::int64_t>(cell.real);
    if (has_offsets(cell.type)) cell.integer = std::ssize(cell.bytes);
    packed.append(reinterpret_cast<const char*>(&cell.integer), sizeof cell.integer);
    packed += cell.bytes;
  }
  return packed;
}

std::vector<Value> unpack_row(std::string_view packed, const Stream& table) {
  const auto take = [&](std::size_t bytes) {
    Loader::expect(bytes <= packed.size());
    return std::exchange(packed, packed.substr(bytes)).substr(0, bytes);
  };
  std::vector<Value> cells;
  for (const Field& field : table.columns) {
    Value& cell = cells.emplace_back(Value{static_cast<Type>(take(1)[0])});
    if (cell.type == Type::null) continue;
    Loader::expect(
        cell.type == field.type ||
        ((cell.type == Type::bytes || cell.type == Type::text) && has_offsets(field.type)));
    std::int64_t word = 0;
    std::memcpy(&word, take(sizeof word).data(), sizeof word);
    if (has_offsets(cell.type)) {
      cell.bytes = take(word);
      Loader::expect(is_well_formed(cell.type, cell.bytes));
    } else if (cell.type == Type::real) {
      cell.real = std::bit_cast<double>(word);
    } else {
      cell.integer = word;
    }
  }
  Loader::expect(packed.empty());
  return cells;
}

}  // namespace hw::engine

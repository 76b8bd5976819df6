#pragma once

#include "forward/packing/packed_arrays.hpp"
#include "runtime/columns/columns.hpp"

// Cells as packed arrays. Their reader must know how many there are.
namespace hw {

// Subscribers that know no DECIMAL read its cells as text.
constexpr Type sent_type(Type type) { return type == Type::decimal ? Type::text : type; }

void pack_types(const Stream& stream, ArrayWriter& to);
std::vector<Type> unpack_types(ArrayReader& from);
// Throws Code::corrupt unless they are the stream's.
void check_types(std::span<const Type> types, const Stream& stream);

void pack_columns(Views columns, std::size_t first_row, std::size_t rows, ArrayWriter& to);
// Appends so many rows, and checks that their text is UTF-8.
void unpack_columns(ArrayReader& from, std::size_t rows, Columns& into);

}  // namespace hw

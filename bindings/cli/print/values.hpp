// How ids, times and cells are spelt in every format.

#pragma once

#include <headwater.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "bindings/cli/print/writer.hpp"

namespace hw::cli {

// RFC 3339 in UTC, with a fraction only where there is one.
void append_time(Writer& out, std::int64_t time);
std::string format_time(std::int64_t time);
// As PostgreSQL does: \x and two digits for each byte.
void append_hex(Writer& out, std::string_view bytes);
// Any cell, with no quotes or escapes. NULL adds nothing.
void append_plain(Writer& out, const headwater_value& value);

// What follows the stream's name in an id: ":42" or ".3:42". A step has "#2", so that it cannot be
// taken for a result of its view.
void append_id_suffix(Writer& out, const headwater_id& id, bool is_step = false);
bool is_step(const headwater_row& row, const headwater_explanation& explanation);

// Straight to a string, where speed matters less.
inline void append_time(std::string& out, std::int64_t time) {
  write_to(out, [&](Writer& writer) { append_time(writer, time); });
}
inline void append_integer(std::string& out, std::int64_t value) {
  write_to(out, [&](Writer& writer) { writer.add_number(value); });
}
inline void append_id_suffix(std::string& out, const headwater_id& id, bool is_step = false) {
  write_to(out, [&](Writer& writer) { append_id_suffix(writer, id, is_step); });
}
inline void append_hex(std::string& out, std::string_view bytes) {
  write_to(out, [&](Writer& writer) { append_hex(writer, bytes); });
}
inline void append_plain(std::string& out, const headwater_value& value) {
  write_to(out, [&](Writer& writer) { append_plain(writer, value); });
}

std::string_view type_name(headwater_type type);
std::string_view reason_name(headwater_reason reason);
std::string_view kind_name(headwater_stream_kind kind);

}  // namespace hw::cli

#include "bindings/cli/base/spelling.hpp"

#include <cmath>
#include <functional>
#include <headwater/rows.hpp>

#include "runtime/columns/value.hpp"

namespace hw::cli {

using headwater::view;

void append_plain(std::string& out, const headwater_value& value) {
  char digits[kLongestScalar];
  switch (static_cast<Type>(value.type)) {
    case Type::null:
      break;
    case Type::boolean:
      out += value.integer != 0 ? "true" : "false";
      break;
    case Type::bigint:
      out += std::to_string(value.integer);
      break;
    case Type::real:
      out.append(digits, write_real(digits, value.real));
      break;
    case Type::text:
    case Type::decimal:
      out += view(value.text);
      break;
    case Type::bytes:
      append_hex(out, view(value.text));
      break;
    case Type::timestamp:
      out += format_time(value.integer);
      break;
  }
}

void append_id_suffix(std::string& out, const headwater_id& id) {
  out.append(headwater::to_string(id), id.stream->name.size);
}

void append_json_id(std::string& out, const headwater_id& id) {
  append_json_string(out, headwater::to_string(id));
}

std::string json_time(std::int64_t time) {
  return time == HEADWATER_NO_TIME ? "null" : '"' + format_time(time) + '"';
}

void append_json_cells(std::string& out, const headwater_stream& stream,
                       const headwater_value* values) {
  out += '{';
  for (std::size_t column = 0; column < stream.column_count; ++column) {
    if (column > 0) out += ',';
    append_json_string(out, view(stream.columns[column].name));
    out += ':';
    const headwater_value& value = values[column];
    std::string plain = value.type == HEADWATER_NULL ? "null" : "";
    append_plain(plain, value);
    if (value.type == HEADWATER_DOUBLE
            ? std::isfinite(value.real)
            : value.type < HEADWATER_TEXT || value.type == HEADWATER_DECIMAL) {
      out += plain;
    } else {
      append_json_string(out, plain);
    }
  }
  out += '}';
}

bool is_step(const headwater_row& row, const headwater_explanation& explanation) {
  const std::less<> before;
  return !before(&row, explanation.steps) &&
         before(&row, explanation.steps + explanation.step_count);
}

std::string_view type_name(headwater_type type) { return hw::type_name(static_cast<Type>(type)); }

}  // namespace hw::cli

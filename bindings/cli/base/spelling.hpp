// Single ids and cells, for messages and for the formats that are the command's own.

#pragma once

#include <headwater.h>

#include <string>
#include <string_view>

#include "runtime/base/format.hpp"

namespace hw::cli {

// Any cell, with no quotes or escapes. NULL adds nothing.
void append_plain(std::string& out, const headwater_value& value);
// What follows the stream's name in an id: ":42" or ".3:42".
void append_id_suffix(std::string& out, const headwater_id& id);
void append_json_id(std::string& out, const headwater_id& id);
// Null for HEADWATER_NO_TIME.
std::string json_time(std::int64_t time);
// {"column":value,…}
void append_json_cells(std::string& out, const headwater_stream& stream,
                       const headwater_value* values);

bool is_step(const headwater_row& row, const headwater_explanation& explanation);
// As SQL spells it.
std::string_view type_name(headwater_type type);

}  // namespace hw::cli

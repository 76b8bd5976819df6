// Rows, results and events as JSON, appended to a string.

#pragma once

#include <headwater.h>

#include <string>
#include <string_view>

namespace hw::cli {

// `text` must be UTF-8.
void append_json_string(std::string& out, std::string_view text);
void append_json_id(std::string& out, const headwater_id& id, bool is_step = false);
// {"column": value, ...}
void append_json_cells(std::string& out, const headwater_stream& stream,
                       const headwater_value* values);

// {"id", "time", "row"}
void append_json_row(std::string& out, const headwater_row& row);
// The same, with "inputs", "parents" and "steps".
void append_json_explanation(std::string& out, const headwater_explanation& explanation);

// Events about several rows make an object for each, except a snapshot. Unknown kinds make none.
std::size_t count_json_objects(const headwater_event& event);
void append_json_event(std::string& out, const headwater_event& event, std::size_t object);

}  // namespace hw::cli

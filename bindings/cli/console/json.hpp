// The pieces from which the API's answers are put together.

#pragma once

#include <cmath>
#include <functional>
#include <headwater/printer.hpp>
#include <string>
#include <string_view>

#include "runtime/base/format.hpp"
#include "runtime/base/text.hpp"

namespace hw::cli {

inline std::string json_string(std::string_view text) {
  std::string json;
  append_json_string(json, repaired_utf8(text));
  return json;
}

// Null for empty text.
inline std::string json_optional(std::string_view text) {
  return text.empty() ? "null" : json_string(text);
}

inline std::string json_real(double value) {
  char digits[kLongestScalar];
  return std::isfinite(value) ? std::string(digits, write_real(digits, value)) : "null";
}

// `json_of` gives the JSON of an item.
template <class Items, class JsonOf = std::identity>
std::string json_array(const Items& items, JsonOf json_of = {}) {
  std::string json = "[";
  for (const auto& item : items) (json += json.size() > 1 ? "," : "") += json_of(item);
  return json + ']';
}

// What `--format jsonl` prints for it, without the line end.
template <class Printable>
std::string json_printed(const Printable& printable) {
  std::string json = headwater::to_text(printable, {{"format", "jsonl"}});
  json.pop_back();
  return json;
}

}  // namespace hw::cli

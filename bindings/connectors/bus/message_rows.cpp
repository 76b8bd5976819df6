#include "bindings/connectors/bus/message_rows.hpp"

#include <algorithm>

namespace hw::connectors {
namespace {

std::string_view without_space(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

bool split_elements(std::string_view text, std::size_t most, std::vector<std::string_view>& rows) {
  if (text.empty()) return true;
  if (text[0] != '{') return false;
  std::size_t start = 0, depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    if (byte == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (byte == '\\') ++at;
    } else if (byte == '{' || byte == '[') {
      ++depth;
    } else if (byte == '}' || byte == ']') {
      if (depth-- == 0) return false;
    } else if (byte == ',' && depth == 0) {
      rows.push_back(without_space(text.substr(start, at - start)));
      if (rows.size() > most) return true;
      start = at + 1;
    }
  }
  rows.push_back(without_space(text.substr(start)));
  return depth == 0 && !in_string;
}

bool split_lines(std::string_view text, std::size_t most, std::vector<std::string_view>& rows) {
  for (; !text.empty() && rows.size() <= most; text = without_space(text)) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    rows.push_back(without_space(line));
    text.remove_prefix(line.size());
  }
  // An object over several lines has no line that is a whole object at its start or end.
  const auto is_object = [](std::string_view row) {
    return row.starts_with('{') && row.ends_with('}');
  };
  return rows.size() > 1 && (is_object(rows.front()) || is_object(rows.back()));
}

}  // namespace

bool split_message(std::string_view message, std::size_t most,
                   std::vector<std::string_view>& rows) {
  rows.clear();
  message = without_space(message);
  if (!message.starts_with('[')) return split_lines(message, most, rows);
  return message.ends_with(']') &&
         split_elements(without_space(message.substr(1, message.size() - 2)), most, rows);
}

}  // namespace hw::connectors

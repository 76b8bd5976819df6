#include "bindings/connectors/json/json_splitter.hpp"

#include <utility>

#include "bindings/connectors/base/text.hpp"
#include "bindings/connectors/format/format.hpp"

namespace hw::connectors {
namespace {

constexpr auto kNowhere = std::string_view::npos;

bool is_one_of(char byte, std::string_view bytes) { return bytes.find(byte) != kNowhere; }

}  // namespace

bool JsonSplitter::seek(LineBuffer& text) {
  while (!text.unread().empty()) {
    const std::string_view rest = text.unread();
    if (rest[0] == '{' || is_inside_row()) return true;
    if (is_line_end(rest[0])) {
      text.skip_line();
      continue;
    }
    if (rest[0] == '[' && !in_array_) {
      const std::size_t next = rest.find_first_not_of(" \t", 1);
      if (next == kNowhere) return text.exhausted();
      if (!is_one_of(rest[next], "{]\r\n")) return true;
      in_array_ = true;
    } else if (rest[0] == ']' && in_array_) {
      in_array_ = false;
    } else if (!is_one_of(rest[0], " \t,")) {
      return true;
    }
    text.consume(1, 0);
  }
  return false;
}

// At the first token of a later line. An object that is cut short is followed by a brace where no
// value can stand, or by a line that is not JSON at all.
bool JsonSplitter::is_broken_at(std::string_view text) {
  const char byte = text[scan_.at];
  const bool is_indented = !is_line_end(text[scan_.at - 1]);
  if (byte == '{' && !is_indented && scan_.restart == 0) scan_.restart = scan_.at;
  const bool expects_value =
      scan_.last == ':' || ((scan_.arrays & 1) != 0 && is_one_of(scan_.last, "[,"));
  return scan_.depth > kMostJsonDepth ||
         (!expects_value && (byte == '{' || (!is_indented && !is_one_of(byte, "\"}],:"))));
}

// Returns true at the value's end, or where it proves to be broken.
bool JsonSplitter::scan_value(std::string_view text) {
  for (Scan& scan = scan_; scan.at < text.size(); ++scan.at) {
    const char byte = text[scan.at];
    if (is_line_end(byte)) {
      if (scan.depth == 0) return true;
      scan.in_string = scan.is_escaped = false;
      scan.is_new_line = scan.has_lines = true;
    } else if (scan.in_string) {
      if (std::exchange(scan.is_escaped, false)) continue;
      scan.is_escaped = byte == '\\';
      scan.in_string = byte != '"';
    } else if (byte != ' ' && byte != '\t') {
      if (std::exchange(scan.is_new_line, false) && is_broken_at(text)) return true;
      if (scan.depth == 0 && scan.at > 0 && is_one_of(byte, ",]{")) return true;
      scan.last = byte;
      scan.in_string = byte == '"';
      if (byte == '{' || byte == '[') {
        ++scan.depth;
        scan.arrays = scan.arrays << 1 | (byte == '[' ? 1 : 0);
      } else if ((byte == '}' || byte == ']') && scan.depth > 0) {
        scan.arrays >>= 1;
        if (--scan.depth > 0) continue;
        ++scan.at;
        return true;
      }
    }
  }
  return false;
}

// Outside an array, a row takes in the rest of its line, unless that is another row.
bool JsonSplitter::scan_rest_of_line(std::string_view text) {
  const std::size_t next = text.find_first_not_of(" \t", scan_.at);
  if (next == kNowhere) return false;
  if (text[0] == '{' && is_one_of(text[next], "{,")) return true;
  const std::size_t end = text.find_first_of("\r\n", next);
  if (end != kNowhere) scan_.at = end;
  return end != kNowhere;
}

JsonSplitter::Outcome JsonSplitter::find_end(const LineBuffer& text) {
  const std::string_view rest = text.unread();
  scan_.is_closed = scan_.is_closed || (rest[0] != '{' && !in_array_) || scan_value(rest);
  const bool is_whole =
      scan_.is_closed && (scan_.depth > 0 || in_array_ || scan_rest_of_line(rest));
  if (!is_whole && !text.exhausted()) return Outcome::more;
  if (!is_whole && !text.ended() && scan_.restart == 0) {
    if (!in_array_ && !scan_.has_lines) return Outcome::overlong;
    // Its end is out of reach, and the objects inside it would be taken for rows.
    fail_as_overlong(text);
  }
  size_ = scan_.depth > 0 && scan_.restart != 0 ? scan_.restart : scan_.at;
  if (scan_.depth > 0) size_ = rest.find_last_not_of(" \t\r\n", size_ - 1) + 1;
  return Outcome::row;
}

JsonSplitter::Outcome JsonSplitter::next(LineBuffer& text) {
  if (seek(text)) return find_end(text);
  return text.ended() && std::exchange(in_array_, false) ? Outcome::unclosed : Outcome::more;
}

void JsonSplitter::consume(LineBuffer& text) {
  text.consume(size_, scan_.has_lines ? count_line_ends(row(text)) : 0);
  if (!text.unread().empty() && is_line_end(text.unread()[0])) text.skip_line();
  scan_ = {};
}

}  // namespace hw::connectors

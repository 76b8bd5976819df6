#pragma once

#include <cstdint>
#include <string_view>

#include "bindings/connectors/text/line_buffer.hpp"

namespace hw::connectors {

// Finds where each row of a JSON file starts and ends: one on each line, over several lines, end
// to end, or in an array. It validates nothing, but ends a broken row where the next one starts.
class JsonSplitter {
 public:
  enum class Outcome : std::uint8_t {
    row,       // or any other text that stands where a row should
    more,      // text is needed, or there is no more
    overlong,  // the first line is longer than kMostRowBytes
    unclosed,  // the file has ended inside an array
  };

  // Consumes what lies before the next row. Returns false if that takes more text.
  bool seek(LineBuffer& text);
  // After `seek`. It may be called again with more text, and goes on from where it was.
  Outcome find_end(const LineBuffer& text);
  Outcome next(LineBuffer& text);

  std::string_view row(const LineBuffer& text) const { return text.unread().substr(0, size_); }
  void consume(LineBuffer& text);

  bool in_array() const { return in_array_; }
  void restart(bool in_array) {
    in_array_ = in_array;
    scan_ = {};
  }
  // Whether `find_end` has been called for this row.
  bool is_inside_row() const { return scan_.at > 0; }

 private:
  // How far the row has been looked at.
  struct Scan {
    std::size_t at = 0;
    std::size_t depth = 0;
    std::uint64_t arrays = 0;  // a bit for each open level, the innermost lowest
    std::size_t restart = 0;   // the first later line that starts with a brace
    char last = 0;             // outside strings and white space
    bool in_string = false;
    bool is_escaped = false;
    bool is_new_line = false;
    bool has_lines = false;
    bool is_closed = false;
  };

  bool scan_value(std::string_view text);
  bool is_broken_at(std::string_view text);
  bool scan_rest_of_line(std::string_view text);

  bool in_array_ = false;
  Scan scan_;
  std::size_t size_ = 0;
};

}  // namespace hw::connectors

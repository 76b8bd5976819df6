#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "bindings/connectors/rows/table.hpp"
#include "bindings/connectors/text/line_buffer.hpp"

namespace hw::connectors {

struct CsvDialect {
  char delimiter = ',';
  Quoting quoting{};
  bool padded = false;  // spaces follow each delimiter, and are dropped
};

// Splits one record of RFC 4180 into cells. A quote inside an unquoted cell is an ordinary byte.
class CsvSplitter {
 public:
  enum class Outcome : std::uint8_t {
    record,
    incomplete,  // the text is empty, or ends inside quotes
    stray_quote,
    too_wide,
    unclosed,  // as on an earlier line, whose quote took in this one and came to no good end
  };

  explicit CsvSplitter(CsvDialect dialect) : dialect_(dialect) {}

  // `lines` is empty or ends with a line end.
  Outcome split(std::string_view lines);
  // The same for a file's next record. After a failure, the caller is to skip just one line.
  Outcome split(const LineBuffer& text);
  // For a record that was split, and whose first line alone is to be skipped all the same.
  void disown(const LineBuffer& text) { unclosed_until_ = text.offset() + raw_.size(); }
  // Before this offset, a quote that is open at the end of a line is not followed any further. That
  // would only repeat a failure, in quadratic time.
  std::uint64_t unclosed_until() const { return unclosed_until_; }
  void set_unclosed_until(std::uint64_t offset) { unclosed_until_ = offset; }

  // Borrowed until the next split. After a failure, they are those before the cell at fault.
  const std::vector<std::string_view>& cells() const { return cells_; }
  // How many there are up to the last that is more than spaces.
  std::size_t filled() const;
  // The record without its line end. After a failure, as much as was looked at.
  std::string_view raw() const { return raw_; }
  void consume(LineBuffer& text) const { text.consume(bytes_, lines_); }
  std::size_t bytes() const { return bytes_; }
  std::uint64_t lines() const { return lines_; }

 private:
  Outcome take_cells(const char*& at, const char* end);
  const char* take_plain(const char* at, const char* end);
  const char* take_quoted(const char* at, const char* end);
  void unescape();

  struct Escaped {
    std::size_t cell;
    bool is_quoted;
  };

  CsvDialect dialect_;
  std::vector<std::string_view> cells_;
  std::vector<Escaped> escaped_;  // the cells that hold "" or an escape
  std::string unescaped_;
  std::string_view raw_;
  std::size_t bytes_ = 0;
  std::uint64_t lines_ = 0;
  std::uint64_t unclosed_until_ = 0;
};

}  // namespace hw::connectors

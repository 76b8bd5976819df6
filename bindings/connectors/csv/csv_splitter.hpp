#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "bindings/connectors/text/text_file.hpp"

namespace hw::connectors {

// Splits one record of RFC 4180 into cells. A quote inside an unquoted cell is an ordinary byte.
class CsvSplitter {
 public:
  enum class Outcome : std::uint8_t {
    record,
    incomplete,  // the text is empty, or ends inside quotes
    stray_quote,
    too_wide,
  };

  // `padded` drops the spaces that follow a delimiter.
  explicit CsvSplitter(char delimiter, bool padded = false)
      : delimiter_(delimiter), padded_(padded) {}

  // `lines` is empty or ends with a line end.
  Outcome split(std::string_view lines);

  // Borrowed until the next split. After a failure, they are those before the cell at fault.
  const std::vector<std::string_view>& cells() const { return cells_; }
  // How many there are up to the last that is more than spaces.
  std::size_t filled() const;
  // The record without its line end.
  std::string_view raw() const { return raw_; }
  void consume(TextFile& text) const { text.consume(bytes_, lines_); }
  std::size_t bytes() const { return bytes_; }

 private:
  const char* take_quoted(const char* at, const char* end);
  void undouble_quotes();

  char delimiter_;
  bool padded_;
  std::vector<std::string_view> cells_;
  std::vector<std::size_t> doubled_;  // the cells that hold ""
  std::string undoubled_;
  std::string_view raw_;
  std::size_t bytes_ = 0;
  std::uint64_t lines_ = 0;
};

}  // namespace hw::connectors

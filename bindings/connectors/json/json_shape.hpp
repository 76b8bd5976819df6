#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "bindings/connectors/rows/cell_parser.hpp"

namespace hw::connectors {

// The fast way through JSON. A program writes all its rows alike, so the text between one row's
// values is a template for the next: where it matches and each value is valid, the row is valid
// JSON with the same keys, and no key has to be looked up. Rows with escapes never match.
class JsonShape {
 public:
  static constexpr std::size_t kNoValue = SIZE_MAX;
  static constexpr std::size_t kLongestRow = 16 << 10;  // that is worth a template

  // From a valid object with nothing around it.
  explicit JsonShape(std::string_view row);

  // That row with each value replaced by its place, from 0.
  const std::string& numbered() const { return numbered_; }
  // For each column, the place of its value or kNoValue.
  void set_places(std::vector<std::size_t> places) { places_ = std::move(places); }
  // How many line ends a row has inside it.
  std::uint64_t line_ends() const { return line_ends_; }

  // Returns the end of the row that starts here, or null if it has another shape. 16 zero bytes
  // must follow the text, and 32 must be there to read.
  const char* match(const char* at);
  // Sets the cells of the row that matched last. False if that takes the general way.
  bool convert(CellParser& cells, RowBatch& batch, std::size_t row) const;

 private:
  // The text before a value, or after the last.
  struct Gap {
    explicit Gap(std::string whole);
    bool is_at(const char* at) const;

    std::string text;
    std::array<std::uint64_t, 2> head{}, mask{};  // its first 16 bytes
  };

  std::string numbered_;
  std::vector<Gap> gaps_;
  std::vector<std::size_t> places_;
  std::uint64_t line_ends_;
  std::vector<std::string_view> values_;  // of the row that matched last; strings keep their quotes
};

// A number without an exponent or needless zeros, for a column that is not DOUBLE or TEXT.
class PlainNumber {
 public:
  std::string_view of(double number);
  // Leaves a whole number, or one that is out of all range, as it is.
  std::string_view of(std::string_view number);

 private:
  std::array<char, 400> digits_;  // enough for any double
};

}  // namespace hw::connectors

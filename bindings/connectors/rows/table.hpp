#pragma once

#include <headwater.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bindings/connectors/time/time_options.hpp"

namespace hw::connectors {

inline constexpr std::size_t kMostRowBytes = 16 << 20;
inline constexpr std::size_t kMostColumns = 16384;
inline constexpr std::size_t kMostJsonDepth = 64;

constexpr bool has_fraction(headwater_type type) {
  return type == HEADWATER_DOUBLE || type == HEADWATER_DECIMAL;
}

struct TableColumn {
  std::string name;
  headwater_type type;
  std::string field;     // its name in a header, or its path in a JSON message
  TimeOptions times{};   // of a TIMESTAMP
  bool is_json = false;  // a string then keeps its quotes
};

// What a reader needs to know of a CREATE TABLE.
struct Table {
  static constexpr int kNoTime = -1;
  static constexpr int kGeneratedTime = -2;

  bool is_lookup() const { return time_column == kNoTime; }

  std::string name;
  std::vector<TableColumn> columns;  // without the generated ones
  int time_column = kNoTime;
  std::string null_text;
};

// How delimited text protects a cell's own delimiters and line ends.
struct Quoting {
  std::optional<char> quote = '"';
  std::optional<char> escape{};
};

// How a file was saved. What is left empty is told from the file.
struct FileOptions {
  static constexpr std::uint64_t kNoHeader = UINT64_MAX;

  std::string format;  // the name of a TextFormat
  char delimiter = 0;
  char decimal = 0;
  std::uint64_t header_line = 0;
  std::string encoding;
  Quoting quoting{};
};

}  // namespace hw::connectors

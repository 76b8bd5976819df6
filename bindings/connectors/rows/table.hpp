#pragma once

#include <headwater.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace hw::connectors {

inline constexpr std::size_t kMostRowBytes = 16 << 20;
inline constexpr std::size_t kMostColumns = 16384;
inline constexpr std::size_t kMostJsonDepth = 64;

struct TableColumn {
  std::string name;
  headwater_type type;
  std::string field;  // its name in a header, or its path in a JSON message
};

// What a reader needs to know of a CREATE TABLE.
struct Table {
  std::string name;
  std::vector<TableColumn> columns;
  int time_column = -1;
  std::string time_unit = "s";
  std::string time_format;
  std::string time_zone = "UTC";
  std::string null_text;
};

// How a file was saved. What is left empty is told from the file.
struct FileOptions {
  static constexpr std::uint64_t kNoHeader = UINT64_MAX;

  std::string format;  // the name of a TextFormat
  char delimiter = 0;
  char decimal = 0;
  std::uint64_t header_line = 0;
  std::string encoding;
};

}  // namespace hw::connectors

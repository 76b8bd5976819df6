#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bindings/cli/describe/column_guess.hpp"
#include "bindings/cli/read/table.hpp"

namespace hw::cli {

inline constexpr std::uint64_t kMostSurveyedRows = 1'000'000;

// What the start of a file holds.
struct Survey {
  std::vector<ColumnGuess> columns;
  std::uint64_t rows = 0;
  std::uint64_t unreadable_rows = 0;
  bool is_json = false;
  bool headless = false;
};

Survey survey(const std::string& path, const FileOptions& options);

}  // namespace hw::cli

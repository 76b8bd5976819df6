#pragma once

#include <cstdint>
#include <headwater/pipeline.hpp>
#include <memory>
#include <string>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/connectors/rows/input.hpp"

namespace hw::cli {

// Where on the command line a partition comes from.
struct Origin {
  bool operator==(const Origin&) const = default;

  std::size_t flag = 0;   // among its table's --input flags
  std::size_t index = 0;  // among the partitions of that file or topic
};

// An input, and where its rows go.
struct Partition {
  std::string table;
  int time_column;
  std::uint32_t number;
  Origin origin;
  std::unique_ptr<Input> input;
  RowBatch batch;
  headwater::Source source;
  bool is_sorted = false;
  Bookmark bookmark{};  // after the last rows that the pipeline has taken
  bool has_ended = false;
};

}  // namespace hw::cli

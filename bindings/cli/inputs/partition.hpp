#pragma once

#include <cstdint>
#include <headwater/pipeline.hpp>
#include <memory>
#include <string>
#include <vector>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/inputs/input_options.hpp"
#include "bindings/cli/inputs/worker_role.hpp"
#include "bindings/connectors/rows/input.hpp"

namespace hw::cli {

struct InputFlags {
  std::vector<std::string> inputs;  // TABLE=FILE
  std::vector<std::string> sorted_tables;
  FileFlags files;
  std::size_t batch_rows = 0;  // 0 chooses by the table's width
  std::size_t threads = 0;     // 0 for the cores that the process may run on
  bool stop_at_end = false;
  std::string bus_config;
};

// An input, and where its rows go.
struct Partition {
  std::string table;
  int time_column;
  std::uint32_t number;
  std::unique_ptr<Input> input;
  RowBatch batch;
  headwater::Source source;
  bool is_sorted = false;
  Bookmark bookmark{};  // after the last rows that the pipeline has taken
  bool has_ended = false;
};

std::vector<std::string> input_paths(const headwater::Pipeline& pipeline, const InputFlags& flags);

// Opens every source, and the inputs that fall to this role, reading nothing yet. `memory_limit`
// may be 0.
std::vector<Partition> open_partitions(headwater::Pipeline& pipeline, const InputFlags& flags,
                                       std::uint64_t memory_limit, const WorkerRole& role);

}  // namespace hw::cli

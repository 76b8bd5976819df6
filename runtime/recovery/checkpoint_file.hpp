#pragma once

#include "runtime/executor/executor.hpp"

// A checkpoint is the magic, the version, a checksum of all that follows it, and then the words of
// checkpoint/archive.hpp. Version 2 adds the cells of rejected rows, and its run merges by tick.
// Version 3 adds the RunHistory and the FeedStreams.
namespace hw::engine {

// `positions` are the caller's.
Buffer<char> save_checkpoint(Executor& executor, std::string_view positions);
// Loads a fresh executor, which is then replaying, and returns the positions.
std::string load_checkpoint(Executor& executor, std::string_view checkpoint);

// What is needed to make the executor that a checkpoint can be loaded into.
struct CheckpointQuery {
  Mode mode;
  std::optional<sql::QueryText> query;  // before version 3 there is only its checksum
};
CheckpointQuery query_of_checkpoint(std::string_view checkpoint);

}  // namespace hw::engine

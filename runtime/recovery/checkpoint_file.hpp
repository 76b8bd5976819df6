#pragma once

#include "runtime/executor/executor.hpp"

// A checkpoint is the magic, the version, a checksum of all that follows it, and then the words of
// checkpoint/archive.hpp. Version 2 adds the cells of rejected rows, and its run merges by tick.
namespace hw::engine {

// `sql_hash` is the checksum of the query's text, and `positions` are the caller's.
Buffer<char> save_checkpoint(Executor& executor, std::uint64_t sql_hash,
                             std::string_view positions);
// Loads a fresh executor, which is then replaying, and returns the positions.
std::string load_checkpoint(Executor& executor, std::uint64_t sql_hash,
                            std::string_view checkpoint);

}  // namespace hw::engine

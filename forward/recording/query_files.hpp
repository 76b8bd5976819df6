#pragma once

#include "forward/wire/frame.hpp"
#include "runtime/executor/executor.hpp"

// A journal keeps each query that has been in force, in a small file beside its segments.
namespace hw {

struct QueryInForce {
  sql::QueryText text;
  Time since = kNoTime;  // the watermark at which it replaced the one before
  std::map<std::string, std::uint64_t> last_results{};  // by output: the last number before it
};

// Does nothing if the run's present query is there already.
void keep_query(const std::string& directory, const RunId& run, engine::Executor& executor);

// Oldest first. Empty for a tracker's run, and for one of release 0.1.
std::vector<QueryInForce> read_queries(const std::string& directory, const RunId& run);
// The one that gave a result. Null if there are none.
const QueryInForce* query_of(std::span<const QueryInForce> queries, const std::string& output,
                             std::uint64_t number);

}  // namespace hw

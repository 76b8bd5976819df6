#pragma once

#include <headwater.hpp>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "tests/fuzz/harness/show.hpp"
#include "tests/fuzz/harness/target.hpp"

namespace hw::fuzz {

// The tables that the seeds' queries read.
inline constexpr std::string_view kTables =
    "CREATE TABLE t (ts TIMESTAMP, k TEXT, n BIGINT, x DOUBLE PRECISION, b BOOLEAN, raw BYTEA) "
    "WITH (event_time = 'ts', lateness = '3 seconds'); CREATE TABLE names (k TEXT, name TEXT);\n";

// Queries of those tables, which between them have every kind of state.
const Strings& stateful_queries();

// Gives any query the same few awkward rows, in steps, and notes what comes out.
class Workload {
 public:
  static constexpr int kSteps = 6;

  // A `forward` one has a feed, which it does not read before listen(). Too many results, like too
  // much memory, are HEADWATER_LIMIT.
  Workload(std::string_view sql, std::string_view provenance,
           std::string_view memory_limit = "4MiB");

  headwater::Pipeline& pipeline() { return pipeline_; }
  headwater::Feed& feed() { return feed_; }
  // Opens the partition if it is new.
  headwater::Source source(std::string_view table, std::uint32_t partition);
  void listen() { audience_.emplace(headwater::Reader::attach(feed_)); }

  // Each step first pulls what the last has made, so that a checkpoint has results in it.
  void push(int first_step, int end_step);
  void finish();
  std::string save() { return std::string(pipeline_.save("here").value().bytes()); }

  // The results and rejections, without their inputs.
  const Strings& output() const { return output_; }
  // Whether the feed's reader has found fault with it.
  bool has_bad_feed() const { return has_bad_feed_; }

 private:
  void push_rows(headwater::Stream table, headwater::Source source, int step);
  void pull();

  bool explains_;
  headwater::Feed feed_;
  headwater::Pipeline pipeline_;
  std::optional<Audience> audience_;
  std::map<std::pair<std::string_view, std::uint32_t>, headwater::Source> sources_;
  Strings output_;
  bool has_bad_feed_ = false;
};

}  // namespace hw::fuzz

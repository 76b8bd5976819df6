#pragma once

#include <headwater/tracker.hpp>
#include <map>
#include <unordered_map>
#include <vector>

#include "bindings/flink/collector/job_streams.hpp"
#include "bindings/flink/collector/live_inputs.hpp"
#include "bindings/flink/collector/nodes.hpp"

namespace hw::flink {

// Gives the results of one batch, each with its steps and inputs, to a tracker.
class ResultEmitter {
 public:
  ResultEmitter(headwater::Tracker& tracker, JobStreams& streams, LiveInputs& live,
                std::uint32_t output, std::uint64_t round);

  // `clock` is the time of a result that has no other. Throws MalformedNodes.
  void emit(std::string_view results, headwater::Time clock);

 private:
  using Handles = std::vector<headwater::Handle>;

  void add_result(const StepNode& result, headwater::Time clock);
  // `time` is for nodes that have none.
  void add_parents(std::string_view nodes, headwater::Time time, int depth, Handles& parents);
  headwater::Handle input_handle(const InputNode& input, headwater::Time time);
  headwater::Handle step_handle(const StepNode& step, headwater::Time time, int depth);
  headwater::Handle caveat_handle(const CaveatNode& caveat, headwater::Time time);
  headwater::Handle unknown_stream(headwater::Time time);
  void flush();

  headwater::Tracker& tracker_;
  JobStreams& streams_;
  LiveInputs& live_;
  const std::uint32_t output_;
  const std::uint64_t round_;
  std::vector<headwater::Value> row_;

  // Of the result in hand. A step or caveat that it reaches by two paths shows once.
  Promise promise_ = Promise::exact;
  std::unordered_map<std::uint64_t, headwater::Handle> steps_;
  std::map<std::pair<std::string_view, std::string_view>, headwater::Handle> caveats_;

  // Results that wait, so as to share frames.
  std::vector<headwater::ColumnBuilder> columns_;
  std::vector<std::int64_t> times_;
  Handles ancestries_;
};

}  // namespace hw::flink

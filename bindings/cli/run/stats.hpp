#pragma once

#include <headwater/pipeline.hpp>
#include <optional>
#include <string>
#include <vector>

#include "bindings/cli/base/printer.hpp"

namespace hw::cli {

// What --stats prints: a table, or with Format::jsonl an object.
class Stats {
 public:
  Stats(headwater::Pipeline& pipeline, Format format, std::optional<std::uint32_t> worker)
      : pipeline_(pipeline), format_(format), worker_(worker) {}

  // Notes what is held now. Ending the input releases it all, which would leave nothing to show.
  void sample_state();
  // The counts of now, beside the state that was sampled last.
  void print() const;

 private:
  struct State {
    std::string_view name;
    std::int64_t bytes_held;
    std::optional<headwater_id> oldest_input;
    std::int64_t watermark;
    std::int64_t lagging_partition;
  };

  std::string table() const;
  std::string json() const;

  headwater::Pipeline& pipeline_;
  Format format_;
  std::optional<std::uint32_t> worker_;
  std::vector<State> states_;  // of each stream
};

}  // namespace hw::cli

#pragma once

#include <array>
#include <headwater/pipeline.hpp>
#include <string>
#include <utility>
#include <vector>

namespace hw::cli {

// The table that --stats prints.
class Stats {
 public:
  Stats(headwater::Pipeline& pipeline, std::string heading)
      : pipeline_(pipeline), heading_(std::move(heading)) {}

  // Notes what is held now. Ending the input releases it all, which would leave nothing to show.
  void sample_state();
  // The counts of now, beside the state that was sampled last.
  void print() const;

 private:
  headwater::Pipeline& pipeline_;
  std::string heading_;
  std::vector<std::array<std::string, 4>> states_;  // of each stream
};

}  // namespace hw::cli

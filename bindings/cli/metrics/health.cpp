#include "bindings/cli/metrics/health.hpp"

#include <fmt/core.h>

namespace hw::cli {
namespace {

constexpr std::chrono::seconds kLongestSilence{30};

}  // namespace

Health health_of(const std::optional<Sample>& sample, Sample::Clock::time_point now) {
  if (!sample) return {false, "starting"};
  const auto since = [&](Sample::Clock::time_point then) {
    return std::chrono::floor<std::chrono::seconds>(now - std::min(now, then));
  };
  if (since(sample->due) >= kLongestSilence) {
    return {false, fmt::format("stalled for {} s; is an output or a subscriber not being read?",
                               since(sample->due).count())};
  }
  for (const Sample::Topic& topic : sample->topics) {
    if (!topic.status.is_connected)
      return {false, fmt::format("no connection to the bus of {}", topic.table)};
  }
  if (sample->job_heard && since(*sample->job_heard) >= kLongestSilence) {
    return {false,
            fmt::format("the job has not reported for {} s", since(*sample->job_heard).count())};
  }
  return {true, sample->activity};
}

}  // namespace hw::cli

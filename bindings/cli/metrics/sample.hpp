#pragma once

#include <array>
#include <chrono>
#include <headwater/feed.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bindings/connectors/rows/bus_status.hpp"

namespace hw::cli {

using Figures = std::map<headwater_stat, std::int64_t>;

inline constexpr std::array<headwater_stat, 3> kFeedStats{
    HEADWATER_LIVE_INPUTS, HEADWATER_JOURNAL_BYTES, HEADWATER_SUBSCRIBERS};

// Sets the figure, if the feed has it.
void read_figure(const headwater::Feed& feed, std::string_view stream, headwater_stat stat,
                 Figures& into);

// What a working thread last said of itself. Scrapes read this, and never the pipeline.
struct Sample {
  using Clock = std::chrono::steady_clock;

  struct Stream {
    std::string name;
    headwater_stream_kind kind;
    Figures figures{};
  };
  struct Topic {
    std::string table;
    std::uint32_t partition;
    connectors::BusStatus status;
  };

  // Adds the sample of another worker, which has the same streams.
  void add(const Sample& other);

  std::string activity;   // such as "running"
  Clock::time_point due;  // of the next sample
  std::vector<Stream> streams{};
  Figures whole{};
  std::vector<Topic> topics{};
  std::optional<Clock::time_point> checkpointed{};
  std::optional<Clock::time_point> job_heard{};  // of a Flink job that has yet to end
};

}  // namespace hw::cli

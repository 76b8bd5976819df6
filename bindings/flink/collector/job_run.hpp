#pragma once

#include <functional>
#include <headwater/feed.hpp>
#include <headwater/tracker.hpp>
#include <optional>
#include <string>

#include "bindings/flink/collector/report.hpp"

namespace hw::flink {

// One run of the feed, to which a job's committed results go.
class JobRun {
 public:
  using AttachOutlets = std::function<void(headwater::Feed&)>;

  explicit JobRun(JobStreams& streams) : streams_(streams) {}
  JobRun(const JobRun&) = delete;
  // Inputs that are live stay so, for the collector that takes this run up again.
  ~JobRun() { tracker_.reset(); }

  headwater::Feed& feed() { return feed_; }

  // Declares a job's tables and outputs.
  void begin(const Hello& hello);
  void add(const Batch& batch, std::uint64_t checkpoint);
  void add_gap(std::uint32_t output, std::int64_t from = INT64_MIN, std::int64_t to = INT64_MIN);
  void end_round(const HeldInputs& held, std::uint64_t round, bool is_aligned);
  // Save between these two: a finished tracker has no checkpoint.
  void mark_ended();
  void finish();

  bool has_begun() const { return has_begun_; }
  bool has_ended() const { return has_ended_; }
  // The latest Flink checkpoint of which it has results.
  std::uint64_t last_checkpoint() const { return last_checkpoint_; }

  // The checkpoint also has `rest`, which `restore` gives back.
  headwater::Checkpoint save(std::string_view rest);
  std::string_view restore(std::string_view checkpoint);

 private:
  JobStreams& streams_;
  headwater::Feed feed_;
  std::optional<headwater::Tracker> tracker_{std::in_place, headwater::Options(), &feed_};
  LiveInputs live_;
  bool has_begun_ = false;
  bool has_ended_ = false;
  std::uint64_t last_checkpoint_ = 0;
  std::uint64_t last_round_ = 0;
};

}  // namespace hw::flink

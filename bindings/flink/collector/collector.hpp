#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "bindings/flink/collector/job_run.hpp"
#include "bindings/flink/collector/report.hpp"
#include "bindings/flink/collector/report_log.hpp"

namespace hw::flink {

// Turns the reports of one Flink job at a time into a feed. It can be killed at any moment: what
// it has answered is on disk, and takes effect once.
class Collector {
 public:
  using Clock = std::chrono::steady_clock;

  // How it stands. What this borrows is good until the collector's next call.
  struct Status {
    const headwater::Feed& feed;
    std::vector<std::pair<std::string, headwater_stream_kind>> streams;  // those of the run
    std::optional<Clock::time_point> saved_at;
    std::optional<Clock::time_point> job_heard_at;  // nothing unless a job is under way
  };

  // Goes on from what the journal's folder `collector` has. `attach` gives each run's feed its
  // outlets, the journal first.
  Collector(const std::string& journal, JobRun::AttachOutlets attach);

  // Returns the reply.
  std::string take(std::string_view report);
  // Saves a checkpoint if one is due.
  void tick();
  void stop();
  Status status();

 private:
  // The submission whose reports are taken.
  struct Submission {
    std::uint64_t id = 0;
    bool is_aligned = false;
    // Its first Hello, until it is known whether the job goes on with the run or needs a new one.
    std::string undecided_hello;
  };

  void restore();
  void admit(const Report& report, std::string_view bytes);
  void choose_run(std::uint64_t restored_checkpoint);
  void apply(const Report& report, const ReportLog::Entry& entry);
  void apply(const Commit& commit, std::int64_t now);
  bool has_ended() const { return run_->has_ended() && submission_.undecided_hello.empty(); }
  void end_if_finished();
  void save();

  const std::string directory_;
  const JobRun::AttachOutlets attach_;
  ReportLog log_;

  // The state that a checkpoint has.
  JobStreams streams_;
  std::optional<JobRun> run_;
  Submission submission_;
  Subtasks subtasks_;
  PendingBatches pending_;

  Clock::time_point last_heard_ = Clock::now();
  std::optional<Clock::time_point> saved_at_;
  Clock::time_point next_save_;
  std::size_t checkpoint_bytes_ = 0;
};

}  // namespace hw::flink

// The messages of report.capnp as plain structs.

#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>

#include "bindings/flink/collector/job_streams.hpp"
#include "bindings/flink/collector/pending_batches.hpp"
#include "bindings/flink/collector/subtasks.hpp"

namespace hw::flink {

struct Heartbeat {};

struct Hello {
  std::uint64_t restored_checkpoint = 0;
  bool has_checkpoints = false;
  bool is_aligned = false;
  std::string job_name;
  std::vector<std::pair<std::uint32_t, JobStream>> streams;
  std::set<std::uint32_t> operators;
  std::set<std::uint32_t> sinks;
};

struct Batch {
  std::uint64_t writer = 0;
  std::uint64_t number = 0;
  std::uint64_t round = 0;
  std::int64_t clock = 0;
  std::uint32_t output = 0;
  std::string results;
  std::int64_t lost_from = 0;
  std::int64_t lost_to = 0;
};

struct Commit : PendingBatches::Commit {
  std::uint64_t checkpoint = 0;
  std::uint32_t output = 0;
  bool is_finished = false;
};

struct Held {
  std::uint64_t round = 0;
  std::string words;
  bool is_finished = false;
};

struct Report {
  std::uint64_t submission = 0;
  SubtaskId subtask;
  std::uint32_t parallelism = 0;
  std::variant<Heartbeat, Hello, Batch, Commit, Held> body;
};

// Its message goes back to the job.
class RefusedReport : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Throws RefusedReport for bytes that are no report, or one of a later release.
Report read_report(std::string_view bytes);

std::string stored_reply();
std::string unknown_job_reply();
std::string refusal(std::string_view reason);

}  // namespace hw::flink

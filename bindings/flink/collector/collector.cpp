#include "bindings/flink/collector/collector.hpp"

#include <filesystem>

#include "bindings/connectors/base/console.hpp"
#include "bindings/connectors/base/failure.hpp"

namespace hw::flink {
namespace {

using connectors::File;
using connectors::say;
using namespace std::chrono_literals;

// Subtasks report every second, so a job that is silent for this long has gone.
constexpr auto kGoneAfter = 3s;
constexpr auto kSaveEvery = 10s;
constexpr std::size_t kLargestLogFile = 32 << 20;

std::int64_t seconds_since_1970() {
  return std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
}

// Throws for a name or type that a feed cannot have, before the run is touched.
void check_streams(const Hello& hello) {
  JobStreams streams;
  headwater::Tracker trial;
  try {
    for (const auto& [id, stream] : hello.streams) {
      streams.add(id, stream);
      streams.source(trial, id, 0);
    }
  } catch (const headwater::Error& error) {
    throw RefusedReport(error.what());
  }
}

}  // namespace

Collector::Collector(const std::string& journal, JobRun::AttachOutlets attach)
    : directory_(journal + "/collector"),
      attach_(std::move(attach)),
      log_(directory_),
      run_(std::in_place, streams_) {
  if (std::filesystem::exists(directory_ + "/checkpoint")) {
    restore();
    return;
  }
  attach_(run_->feed());
  std::filesystem::remove_all(directory_);
  std::filesystem::create_directory(directory_);
  std::filesystem::permissions(directory_, std::filesystem::perms::owner_all);
  connectors::sync_directory(journal);
}

void Collector::restore() {
  const File file = File::to_read(directory_ + "/checkpoint");
  std::uint64_t first_file = 0;
  try {
    WordReader reader(run_->restore(file.read_at(0, file.size().value_or(0))));
    reader(first_file, submission_.id, submission_.is_aligned, submission_.undecided_hello);
    streams_.load(reader);
    subtasks_.load(reader);
    pending_.load(reader);
  } catch (const std::runtime_error& error) {
    connectors::fail("cannot go on from {}: {}. Move {} away to start a new run", file.name(),
                     error.what(), directory_);
  }
  attach_(run_->feed());
  log_.replay(first_file,
              [&](const ReportLog::Entry& entry) { apply(read_report(entry.report), entry); });
  if (run_->has_ended()) {
    log_.start_file();
    run_->finish();
    return;
  }
  save();
  end_if_finished();
}

std::string Collector::take(std::string_view bytes) try {
  const Report report = read_report(bytes);
  const auto* hello = std::get_if<Hello>(&report.body);
  if (report.submission != submission_.id) {
    if (hello == nullptr) return unknown_job_reply();
    admit(report, bytes);
  }
  last_heard_ = Clock::now();
  if (!submission_.undecided_hello.empty()) {
    // A subtask without state cannot tell a restore from a fresh start. One with state will have
    // spoken before any checkpoint is complete.
    if (hello != nullptr && (hello->restored_checkpoint != 0 || !hello->has_checkpoints ||
                             !run_->has_begun() || run_->has_ended())) {
      choose_run(hello->restored_checkpoint);
    } else if (std::holds_alternative<Commit>(report.body)) {
      choose_run(0);
    }
  }
  if (has_ended() || std::holds_alternative<Heartbeat>(report.body)) return stored_reply();

  // A round that a restart loses only puts expiries off until the next.
  const auto* held = std::get_if<Held>(&report.body);
  ReportLog::Entry entry{.received = seconds_since_1970()};
  if (held == nullptr || held->is_finished) {
    entry.position = log_.append(bytes, entry.received);
    log_.sync();
  }
  apply(report, entry);
  if (held != nullptr && submission_.undecided_hello.empty()) {
    if (const auto all = subtasks_.add_held(report.subtask, held->round, held->words)) {
      run_->end_round(*all, held->round, submission_.is_aligned);
    }
  }
  end_if_finished();
  return stored_reply();
} catch (const RefusedReport& error) {
  return refusal(error.what());
}

void Collector::admit(const Report& report, std::string_view bytes) {
  if (submission_.id != 0 && !has_ended() && Clock::now() - last_heard_ < kGoneAfter) {
    throw RefusedReport("it is collecting from another job; give each job a collector of its own");
  }
  const auto& hello = std::get<Hello>(report.body);
  check_streams(hello);
  for (const auto& [id, stream] : hello.streams) streams_.add(id, stream);
  submission_ = {report.submission, hello.is_aligned, std::string(bytes)};
  subtasks_.set_operators(hello.operators, hello.sinks);
  if (run_->has_begun() && !run_->has_ended()) save();
}

// A job goes on with the run unless it will make again some results that the run has.
void Collector::choose_run(std::uint64_t restored_checkpoint) {
  const auto hello =
      std::get<Hello>(read_report(std::exchange(submission_.undecided_hello, {})).body);
  const bool goes_on = run_->has_begun() && !run_->has_ended() && restored_checkpoint != 0 &&
                       restored_checkpoint >= run_->last_checkpoint();
  if (!goes_on && run_->has_begun()) {
    run_->feed().drain(2s);
    streams_.start_run();
    run_.emplace(streams_);
    attach_(run_->feed());
  }
  if (!goes_on) subtasks_.forget_finished();
  run_->begin(hello);
  save();
  say(fmt::format("{} {} run {}", hello.job_name, goes_on ? "goes on with" : "begins",
                  run_->feed().run()));
  if (!hello.has_checkpoints) {
    say("the job has no checkpoints, so after a restart results may be missing or repeated");
  }
}

void Collector::apply(const Report& report, const ReportLog::Entry& entry) {
  if (std::holds_alternative<Hello>(report.body)) {
    subtasks_.start(report.subtask, report.parallelism);
  } else if (const auto* batch = std::get_if<Batch>(&report.body)) {
    pending_.add(batch->writer, batch->number, entry.position, entry.received);
  } else if (const auto* commit = std::get_if<Commit>(&report.body)) {
    apply(*commit, entry.received);
    if (commit->is_finished) subtasks_.finish(report.subtask, commit->checkpoint);
  } else if (const auto* held = std::get_if<Held>(&report.body); held && held->is_finished) {
    subtasks_.finish(report.subtask, held->round);
  }
}

void Collector::apply(const Commit& commit, std::int64_t now) {
  const PendingBatches::Committed committed = pending_.commit(commit, now);
  if (committed.are_some_missing) run_->add_gap(commit.output);
  for (const ReportLog::Position position : committed.batches) {
    if (const std::optional<std::string> bytes = log_.read(position)) {
      run_->add(std::get<Batch>(read_report(*bytes).body), commit.checkpoint);
    } else {
      run_->add_gap(commit.output);
    }
  }
}

void Collector::end_if_finished() {
  if (!submission_.undecided_hello.empty() || !subtasks_.have_sinks_finished()) return;
  run_->mark_ended();
  pending_.drop_batches();
  save();
  run_->finish();
  say(fmt::format("run {} has ended", run_->feed().run()));
}

void Collector::tick() {
  run_->feed().drain(headwater::Duration(0));  // throws if an outlet has failed
  const std::size_t logged = log_.bytes_in_file();
  if (logged > std::max(kLargestLogFile, checkpoint_bytes_) ||
      (logged > 0 && Clock::now() >= next_save_)) {
    save();
  }
}

void Collector::stop() { run_->feed().drain(2s); }

Collector::Status Collector::status() {
  const bool has_job = submission_.id != 0 && !has_ended();
  return {run_->feed(), streams_.in_run(), saved_at_,
          has_job ? std::optional(last_heard_) : std::nullopt};
}

void Collector::save() {
  const Clock::time_point start = Clock::now();
  WordWriter writer;
  writer(log_.start_file(), submission_.id, submission_.is_aligned, submission_.undecided_hello);
  streams_.save(writer);
  subtasks_.save(writer);
  pending_.save(writer);
  const auto checkpoint = run_->save({writer.output().data(), writer.output().size()});
  connectors::replace_file(directory_ + "/checkpoint", checkpoint.bytes());
  log_.delete_except(pending_.files());
  saved_at_ = start;
  checkpoint_bytes_ = checkpoint.bytes().size();
  // However many inputs are live, saving them gets a twentieth of the time.
  next_save_ = start + std::max<Clock::duration>(kSaveEvery, 20 * (Clock::now() - start));
}

}  // namespace hw::flink

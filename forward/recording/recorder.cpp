#include "forward/recording/recorder.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "forward/recording/query_files.hpp"
#include "runtime/base/log.hpp"

namespace hw {
namespace {

using engine::Call;
using Kind = Call::Kind;

// These count cells as they lie in memory.
constexpr std::uint64_t kBlockBytes = std::uint64_t{1} << 20;
constexpr std::uint64_t kLeastPartBytes = std::uint64_t{256} << 10;
constexpr std::uint64_t kUsualPartBytes = std::uint64_t{4} << 20;
constexpr std::uint64_t kCallBytes = 32;
// A part has at least so many times the bytes of the state that opens the next one.
constexpr std::uint64_t kCellsOverState = 4;
// So that deleting a part gives up little of what is to be kept.
constexpr std::uint64_t kLeastParts = 8;

void remove_file(const std::string& path) {
  if (unlink(path.c_str()) != 0 && errno != ENOENT) fail_system(errno, "delete", path);
}

void note_break(const std::string& directory, const RunId& run) {
  if (Recording(directory, run).parts.empty()) return;
  const std::string path = Recording::path_of_break(directory, run);
  if (!Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)))
    fail_system(errno, "create", path);
}

}  // namespace

Recorder::~Recorder() {
  try {
    file_ && !is_published_ ? remove_file(file_->path()) : end_part();
  } catch (const std::exception& error) {
    log(LogLevel::error, "the recording lacks its last calls: {}", error.what());
  }
}

// A journal can be attached until the first row.
bool Recorder::find_journal(const Call& call) {
  if (journal_ || has_no_journal_) return journal_.has_value();
  journal_ = feed_->journal_info();
  has_no_journal_ = !journal_ && call.kind == Kind::push;
  if (journal_ && journal_->recording && executor_.context().settings.topology)
    fail(Code::unsupported, "a cluster's run cannot be recorded");
  return journal_.has_value();
}

void Recorder::record(const Call& call, const engine::Payload& payload) {
  if (!find_journal(call)) return;
  const engine::Context& context = executor_.context();
  if (!context.is_replaying && !std::exchange(has_kept_query_, true)) {
    keep_query(journal_->directory, journal_->run, executor_);
    if (!journal_->recording) note_break(journal_->directory, journal_->run);
  }
  if (!journal_->recording || context.replays_version_1 || context.drops_results) return;
  if (file_ && !is_published_ && !context.is_replaying) publish_part();
  if (!call.is_input()) return;
  // Opening a partition changes its table first, so a part cannot start at that call.
  if (!file_ || position_ != executor_.history.position || is_part_full(call)) {
    if (call.kind == Kind::open || !executor_.dataflow().can_save()) return;
    start_part();
  }

  if (cell_bytes_ >= kBlockBytes) flush();
  pack_call(call, payload, calls_);
  ++position_;
  cell_bytes_ += kCallBytes + payload.message.size() +
                 call.count * payload.columns.size() * sizeof(Time) +
                 variable_bytes(payload.columns, 0, call.count);
  if (call.kind == Kind::finish) return flush();
  if (call.kind == Kind::tick) return;
  const engine::Table& table = executor_.table_of(call);
  if (table.is_lookup()) {
    if (call.count > 0)
      executor_.history.lookups[table.stream().name].push_back(pack_call(call, payload));
  } else if (call.kind == Kind::advance || call.kind == Kind::drift) {
    times_ = times_.with({call.time, call.time});
  } else if (call.kind == Kind::malformed && table.latest() != kNoTime) {
    times_ = times_.with({table.latest(), table.latest()});
  }
  // The journal may be about to say that the run has ended.
  if (call.kind == Kind::close) flush();
}

void Recorder::note_times(const engine::Table& table) {
  if (!file_ || table.is_lookup()) return;
  TimeRange offered = TimeRange::none();
  for (const Time time : table.offered_times())
    offered = {std::min(offered.first, time), std::max(offered.last, time)};
  times_ = times_.with(offered.within({kEarliestTime, kLatestTime}));
}

// Waiting for a moment of little state, such as the end of a window, makes the next part small.
bool Recorder::is_part_full(const Call& next) {
  const std::uint64_t bytes = part_cell_bytes_ + cell_bytes_;
  if (next.kind != Kind::push || !is_published_ || bytes < next_look_) return false;
  next_look_ = bytes + kLeastPartBytes / 16;
  const TimeRange times = part_.times.with(times_);
  if (times.is_empty() || !executor_.dataflow().can_save()) return false;
  const RecordingLimits& limits = *journal_->recording;
  if (limits.bytes != 0 && file_->size() + cell_bytes_ / 4 >= limits.bytes / kLeastParts &&
      bytes >= executor_.dataflow().bytes_held()) {
    return true;
  }
  // Parts grow with their number, so that a long recording is not too many files.
  const bool is_long = bytes >= kUsualPartBytes * (1 + parts_.size() / 64) ||
                       (bytes >= kLeastPartBytes &&
                        times.last - times.first >= limits.duration / Duration{kLeastParts});
  return is_long && bytes >= kCellsOverState * executor_.dataflow().bytes_held();
}

Time Recorder::latest() const {
  Time latest = kNoTime;
  for (const engine::Table* table : executor_.dataflow().tables())
    latest = std::max(latest, table->latest());
  return latest;
}

void Recorder::start_part() {
  if (file_ && !is_published_) publish_part();
  if (file_) {
    end_part();
    parts_.push_back(part_);
  } else {
    last_number_ = Recording(journal_->directory, journal_->run).last_number;
  }
  position_ = executor_.history.position;
  ++last_number_;
  part_ = {Recording::path_of(journal_->directory, journal_->run, last_number_),
           last_number_,
           position_,
           executor_.history.changes,
           latest(),
           position_};
  part_cell_bytes_ = next_look_ = 0;
  is_published_ = false;
  write_part_start(file_.emplace(journal_->directory + "/recording.partial"), part_, executor_);
  if (!executor_.context().is_replaying) publish_part();
}

// Not before a resumed run has caught up, since this part replaces what had followed its
// checkpoint.
void Recorder::publish_part() {
  flush();
  file_->move_to(part_.path);
  is_published_ = true;
  unsynced_.push_back(part_.path);
  if (parts_.empty()) {
    const Recording found(journal_->directory, journal_->run);
    for (const std::string& path : found.unused_files) remove_file(path);
    remove_file(Recording::path_of_break(journal_->directory, journal_->run));
    parts_.assign(found.parts.begin(), found.parts.end() - 1);
  }
  apply_retention();
}

void Recorder::end_part() {
  if (!file_) return;
  flush();
  file_->add({RecordingBlock::Kind::end, 0, position_, part_.times});
  part_.bytes = file_->size();
}

void Recorder::flush() {
  if (!file_ || position_ == part_.end_position) return;
  file_->add({RecordingBlock::Kind::calls, 0, position_, times_}, calls_.finish());
  calls_.clear();
  part_.end_position = position_;
  part_.times = part_.times.with(std::exchange(times_, TimeRange::none()));
  part_cell_bytes_ += std::exchange(cell_bytes_, 0);
  if (is_published_ && (unsynced_.empty() || unsynced_.back() != part_.path))
    unsynced_.push_back(part_.path);
}

void Recorder::poll(Time now) {
  if (now < shifted(flushed_at_, kSecond / 2)) return;
  flushed_at_ = now;
  flush();
}

void Recorder::sync() {
  flush();
  if (unsynced_.empty()) return;
  for (const std::string& path : std::exchange(unsynced_, {})) sync_path(path);
  sync_path(journal_->directory);
}

void Recorder::apply_retention() {
  const RecordingLimits& limits = *journal_->recording;
  Time watermark = latest();
  for (const engine::Table* table : executor_.dataflow().tables())
    watermark = std::min(watermark, table->watermark());
  // The present part needs room to grow.
  std::uint64_t bytes = std::max(file_->size(), limits.bytes / kLeastParts);
  for (const RecordingPart& part : parts_) bytes += part.bytes;
  bool has_deleted = false;
  for (; !parts_.empty(); parts_.pop_front(), has_deleted = true) {
    // A first part with only lookup rows is as old as the first part that has times.
    const auto next = std::find_if(parts_.begin() + 1, parts_.end(), [](const RecordingPart& part) {
      return part.latest_before != kNoTime;
    });
    const Time covered_after = (next != parts_.end() ? *next : part_).latest_before;
    if ((covered_after == kNoTime || covered_after >= shifted(watermark, -limits.duration)) &&
        (limits.bytes == 0 || bytes <= limits.bytes))
      break;
    remove_file(parts_.front().path);
    std::erase(unsynced_, parts_.front().path);
    bytes -= parts_.front().bytes;
  }
  if (!has_deleted) return;
  // Whatever earlier runs recorded is older still.
  for_each_file(journal_->directory, [&](std::string_view name) {
    if (name.ends_with(".recording") && !name.starts_with(journal_->run.hex()))
      remove_file(fmt::format("{}/{}", journal_->directory, name));
  });
}

}  // namespace hw

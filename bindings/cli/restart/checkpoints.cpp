#include "bindings/cli/restart/checkpoints.hpp"

#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/base/period.hpp"
#include "bindings/connectors/base/console.hpp"
#include "bindings/connectors/base/failure.hpp"

namespace hw::cli {
namespace {

using headwater::Duration;
using namespace std::chrono_literals;

// A tick that comes this much too early is near enough.
constexpr Duration kSlack = 5ms;
// Once the journal has an input's end, its file may not grow until a checkpoint has it too.
constexpr Duration kPeriodAfterAnEnd = 1s;
constexpr Duration kLookAtSegmentsEvery = 250ms;

std::uint64_t hash_of(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace

std::optional<std::string> read_checkpoint(const std::string& journal) {
  const std::string path = checkpoint_path(journal);
  if (::access(path.c_str(), F_OK) != 0 && errno == ENOENT) return std::nullopt;
  const File file = File::to_read(path);
  return file.read_at(0, file.size().value_or(0));
}

Checkpoints::Checkpoints(headwater::Pipeline& pipeline, const JournalFlags& journal,
                         const RestartFlags& flags, std::optional<std::string_view> checkpoint)
    : pipeline_(pipeline),
      directory_(journal.directory),
      has_retention_(!journal.retain_size.empty() || !journal.retain_age.empty()),
      allows_other_lookups_(flags.changed) {
  if (directory_.empty()) return;
  period_ = parse_period("--checkpoint-every", flags.every);
  if (!flags.resume) return;
  if (!checkpoint) {
    say(fmt::format("{} has no checkpoint, so the run starts from the beginning", directory_));
    return;
  }
  stored_hash_ = hash_of(*checkpoint);
  made_at_ =
      Clock::now() - (std::chrono::file_clock::now() - std::filesystem::last_write_time(path()));
  try {
    restored_ = pipeline_.restore(*checkpoint);
    restored_outputs_ = take_marks(*restored_);
    restored_partitions_ = Positions::partitions_in(*restored_);
  } catch (const std::runtime_error& error) {
    fail("cannot resume from {}: {}", path(), error.what());
  }
}

void Checkpoints::set_inputs(std::deque<Partition>& partitions, const FileFlags& flags) {
  partitions_ = &partitions;
  positions_.emplace(partitions, flags);
  if (!restored_) return;
  try {
    positions_->restore(*restored_, allows_other_lookups_);
  } catch (const std::runtime_error& error) {
    fail("cannot resume from {}: {}", path(), error.what());
  }
}

bool Checkpoints::skip_lost_rows() {
  bool has_lost_rows = false;
  for (Partition& partition : *partitions_) {
    if (!restored_ || partition.has_ended || partition.input->can_replay()) continue;
    partition.input->resume(
        {.rows = pipeline_.skip(partition.source), .parser = partition.bookmark.parser},
        partition.batch);
    say(fmt::format("{} cannot be read again, so rows since the checkpoint may be missing",
                    partition.input->name()));
    has_lost_rows = true;
  }
  return has_lost_rows;
}

void Checkpoints::begin(std::function<std::vector<OutputMark>()> sync_outputs) {
  sync_outputs_ = std::move(sync_outputs);
  if (restored_ || directory_.empty()) return;
  if (!period_ && ::unlink(path().c_str()) != 0 && errno != ENOENT) fail_to("delete", path());
  save();
}

Duration Checkpoints::tick() {
  if (!period_) return headwater::kForever;
  const auto wait = [&] {
    Duration period = *period_;
    if (count_ended() > ended_when_saved_) period = std::min(period, kPeriodAfterAnEnd);
    // Retention spares what checkpoints need, so they have to keep up with the segments.
    if (newest_segment() != segment_when_saved_) period = {};
    return std::chrono::ceil<Duration>(std::max(saved_at_ + period, not_before_) - Clock::now());
  };
  if (wait() <= kSlack) save();
  return std::clamp(wait(), kShortestPeriod,
                    has_retention_ ? kLookAtSegmentsEvery : kLongestPeriod);
}

void Checkpoints::end() {
  save();
  // A second save tells the journal that the one before the first is needed no more.
  if (has_retention_) save();
}

void Checkpoints::save() {
  if (!period_) return;
  const Clock::time_point start = Clock::now();
  std::string positions = positions_->save();
  append_marks(positions, sync_outputs_());
  const auto checkpoint = pipeline_.save(positions);
  if (!checkpoint) return;
  segment_when_saved_ = newest_segment();
  store(checkpoint->bytes());
  for (const Partition& partition : *partitions_) partition.input->commit(partition.bookmark);
  ended_when_saved_ = count_ended();
  made_at_ = saved_at_ = start;
  // However large the state, rows get half of the time.
  not_before_ = Clock::now() + (Clock::now() - start);
}

// Empty if it does not matter.
std::string Checkpoints::newest_segment() const {
  std::string newest;
  if (!has_retention_) return newest;
  for (const auto& entry : std::filesystem::directory_iterator(directory_)) {
    if (entry.path().extension() == ".segment") newest = std::max(newest, entry.path().native());
  }
  return newest;
}

std::size_t Checkpoints::count_ended() const {
  return std::ranges::count_if(*partitions_, &Partition::has_ended);
}

void Checkpoints::store(std::string_view bytes) {
  // A quiet gateway need not wear out its flash.
  const std::uint64_t hash = hash_of(bytes);
  if (hash == stored_hash_) return;
  replace_file(path(), bytes);
  stored_hash_ = hash;
}

}  // namespace hw::cli

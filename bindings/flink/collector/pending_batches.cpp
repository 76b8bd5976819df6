#include "bindings/flink/collector/pending_batches.hpp"

#include <algorithm>

namespace hw::flink {
namespace {

// A writer that fails before its first checkpoint is in no one's state, so nothing says that its
// batches are void. They are taken to be once checkpoints have completed without it for this long.
constexpr std::int64_t kOrphanedAfter = 6 * 3600;
// Writers are remembered for a job that is restored from an old savepoint.
constexpr std::size_t kMostWriters = 100'000;

}  // namespace

void PendingBatches::add(std::uint64_t writer, std::uint64_t number, ReportLog::Position where,
                         std::int64_t now) {
  Writer& state = writers_[writer];
  state.last_heard = now;
  if (!state.is_closed && number > state.committed) state.batches.emplace(number, where);
}

PendingBatches::Committed PendingBatches::commit(const Commit& commit, std::int64_t now) {
  Writer& state = writers_[commit.writer];
  state.last_heard = now;
  state.committed = std::max(state.committed, commit.confirmed);
  Committed done;
  const auto end = state.batches.upper_bound(commit.through);
  for (auto batch = state.batches.begin(); batch != end; ++batch) {
    if (batch->first > state.committed) done.batches.push_back(batch->second);
  }
  done.are_some_missing = state.committed + done.batches.size() < commit.through;
  state.committed = std::max(state.committed, commit.through);
  state.is_closed |= commit.is_last;
  state.batches.erase(state.batches.begin(), state.is_closed ? state.batches.end() : end);
  if (now != last_commit_) forget_old_writers(now);
  return done;
}

void PendingBatches::forget_old_writers(std::int64_t now) {
  if (now - std::exchange(last_commit_, now) > kOrphanedAfter) committing_since_ = now;
  const bool has_too_many = writers_.size() > kMostWriters;
  for (auto entry = writers_.begin(); entry != writers_.end();) {
    Writer& state = entry->second;
    const bool is_old = now - std::max(state.last_heard, committing_since_) > kOrphanedAfter;
    if (is_old) state.batches.clear();
    entry = is_old && has_too_many ? writers_.erase(entry) : std::next(entry);
  }
}

void PendingBatches::drop_batches() {
  for (auto& [id, state] : writers_) state.batches.clear();
}

std::set<std::uint64_t> PendingBatches::files() const {
  std::set<std::uint64_t> files;
  for (const auto& [id, state] : writers_) {
    for (const auto& [number, where] : state.batches) files.insert(where.file);
  }
  return files;
}

void PendingBatches::save(WordWriter& words) const {
  words(committing_since_, last_commit_, writers_.size());
  for (const auto& [id, state] : writers_) {
    words(id, state.committed, state.is_closed, state.last_heard, state.batches.size());
    for (const auto& [number, where] : state.batches) words(number, where.file, where.offset);
  }
}

void PendingBatches::load(WordReader& words) {
  words(committing_since_, last_commit_);
  for (std::size_t count = words.entries(); count > 0; --count) {
    Writer& state = writers_[words.word()];
    words(state.committed, state.is_closed, state.last_heard);
    for (std::size_t batches = words.entries(); batches > 0; --batches) {
      ReportLog::Position& where = state.batches[words.word()];
      words(where.file, where.offset);
    }
  }
}

}  // namespace hw::flink

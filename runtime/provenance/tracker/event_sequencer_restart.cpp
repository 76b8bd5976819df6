// How a tracker's feed is saved, and goes on after a restart.

#include <algorithm>

#include "runtime/provenance/tracker/cells.hpp"
#include "runtime/provenance/tracker/event_sequencer.hpp"
#include "runtime/provenance/tracker/node_pool.hpp"

namespace hw::tracker {

void EventSequencer::save(NodePool& pool, WordWriter& writer, OwnedHandles& kept) {
  const std::lock_guard lock(mutex_);
  check_open();
  if (failure_) std::rethrow_exception(failure_);
  writer(watermark_);
  if (listener_) {
    if (resumed_) expire_forgotten(pool);
    const FeedPosition position = listener_->checkpoint();
    writer.array<std::uint8_t>(position.run);
    writer(position.sequence);
    (resumed_ ? *resumed_ : ResumedFeed()).save(writer);
  }
  kept.reserve(kept_.size());
  for (auto rest = kept_; !rest.empty(); rest.pop()) {
    retain(rest.top().second);
    kept.push_back(rest.top().second);
  }
}

void EventSequencer::load(WordReader& reader) {
  const std::lock_guard lock(mutex_);
  const Time watermark = reader.word();
  if (listener_) {
    FeedPosition position;
    std::ranges::copy(reader.array<std::uint8_t>(position.run.size()), position.run.begin());
    reader(position.sequence);
    ResumedFeed resumed;
    resumed.load(reader);
    listener_->resume(position);
    resumed_ = std::move(resumed);
  }
  shown_watermark_ = watermark_ = watermark;
}

void EventSequencer::keep_restored(std::span<const Handle> kept) {
  const std::lock_guard lock(mutex_);
  for (const Handle handle : kept) {
    WordReader::expect(handle != 0 && node_of(handle).kind == NodeKind::imported);
    keep_until_horizon(node_of(handle));
  }
}

// The journal is attached after the restore, so it is read at the first call that needs it.
void EventSequencer::read_journal() {
  if (!resumed_) return;
  if (!std::exchange(has_read_journal_, true)) {
    std::optional<JournalTail> tail = listener_->journal_tail();
    if (tail) watermark_sent_ = tail->watermark;
    resumed_->read(std::move(tail));
  }
  resumed_->adopt_live(streams_.size(), [&](const InputId& id) {
    partition_of(id).live.add({id.number, 1});
  });
}

// Expires what the journal has as live, but the program has not made again by the time that it has
// caught up.
void EventSequencer::expire_forgotten(NodePool& pool) {
  read_journal();
  if (!resumed_->has_caught_up()) return;
  const std::vector<InputId> adopted = resumed_->take_adopted();
  if (adopted.empty()) return;
  std::vector<bool> is_held(adopted.size());
  pool.for_each([&](const AncestryNode& node) {
    if (!node.is_input()) return;
    const auto found = std::ranges::lower_bound(adopted, streams_.id_of(node));
    if (found == adopted.end() || *found != streams_.id_of(node)) return;
    is_held[found - adopted.begin()] = node.announced.load();
  });
  for (std::size_t i = 0; i < adopted.size(); ++i) {
    if (!is_held[i]) expire(adopted[i]);
  }
  send([] {});
}

}  // namespace hw::tracker

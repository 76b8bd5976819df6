#include "runtime/provenance/tracker/event_sequencer.hpp"

#include <algorithm>
#include <utility>

#include "runtime/base/log.hpp"
#include "runtime/provenance/tracker/announce_nodes.hpp"
#include "runtime/provenance/tracker/cells.hpp"
#include "runtime/provenance/tracker/explainer.hpp"

namespace hw::tracker {

EventSequencer::EventSequencer(StreamRegistry& streams, std::shared_ptr<ResumableListener> listener,
                               std::optional<Duration> horizon)
    : streams_(streams),
      horizon_(horizon),
      listener_(std::move(listener)),
      announcer_([this]() -> GraphListener& { return *listener_; }) {}

// Streams wait for the first event, so that outlets can be attached after declaring them.
void EventSequencer::send_waiting_events() {
  for (; const Stream* stream = streams_.stream(streams_sent_); ++streams_sent_) {
    listener_->on_stream(*stream);
  }
  for (const auto& [id, partition] : with_expiries_) announcer_.send_expiries(*partition);
  with_expiries_.clear();
}

std::uint64_t EventSequencer::emit(StreamPartition& output, std::span<const Time> times,
                                   std::span<const Handle> results) {
  const std::lock_guard lock(mutex_);
  check_open();
  for (const Time time : times) {
    if (time >= watermark_) continue;
    fail(Code::out_of_order, "a result of {} has the time {}, before the watermark {}",
         output.stream->name, format_time(time), format_time(watermark_));
  }
  const std::uint64_t first = output.last_number.fetch_add(results.size()) + 1;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results[i] != 0) node_of(results[i]).number = first + i;
  }
  send([&] {
    for (const Handle result : results) send_result(node_of(result));
  });
  return first;
}

void EventSequencer::send_result(const AncestryNode& result) {
  Explainer explainer(streams_, result);
  std::vector<AncestryNode*> fresh;
  for (AncestryNode* input : explainer.inputs()) {
    if (!input->announced.exchange(true, std::memory_order_relaxed)) {
      fresh.push_back(input);
      if (input->kind == NodeKind::imported) keep_until_horizon(*input);
    } else if (resumed_) {
      // The journal, not the checkpoint, knows which inputs are live.
      const InputId id = streams_.id_of(*input);
      if (!partition_of(id).live.contains_any({id.number, 1})) fresh.push_back(input);
    }
  }
  if (resumed_) {
    const std::uint32_t output = streams_.partition_of(result).stream->index;
    const bool was_sent = resumed_->has_result(output, result.number);
    resumed_->note_result(output, result.number);
    if (was_sent) return;
  }
  announce_nodes(fresh, streams_, announcer_);
  listener_->on_results(explainer.explain(/*with_input_cells=*/false));
}

Announcer::Partition& EventSequencer::partition_of(const InputId& id) {
  return announcer_.partition(*streams_.stream(id.stream), id.partition);
}

void EventSequencer::expire(const InputId& id) {
  Announcer::Partition& partition = partition_of(id);
  with_expiries_.emplace(PartitionId{id.stream, id.partition}, &partition);
  partition.live.expire({id.number, 1});
}

void EventSequencer::send_missing(const StreamPartition& source, Time from, Time to) {
  const std::lock_guard lock(mutex_);
  check_open();
  send([&] {
    if (resumed_ && !resumed_->has_caught_up()) return;
    listener_->on_missing(*source.stream, source.partition, from, to);
  });
}

void EventSequencer::keep_until_horizon(AncestryNode& imported) {
  const Time time = input_time(imported, *streams_.partition_of(imported).stream);
  if (is_past_horizon(time)) return;
  kept_.emplace(time == kNoTime ? kLatestTime : time, handle_of(imported));
  imported.retain();
}

void EventSequencer::advance(Time watermark) {
  {
    // Released after the lock, so that their expiries go ahead of the watermark.
    OwnedHandles due;
    const std::lock_guard lock(mutex_);
    check_open();
    watermark_ = std::max(watermark_, watermark);
    shown_watermark_.store(watermark_, std::memory_order_release);
    if (horizon_) take_kept_before(watermark_ - *horizon_, due);
  }
  const std::lock_guard lock(mutex_);
  send([&] {
    if (finished_ || watermark <= watermark_sent_) return;
    listener_->on_watermark(watermark);
    watermark_sent_ = watermark;
  });
}

void EventSequencer::finish() {
  OwnedHandles held;
  const std::lock_guard lock(mutex_);
  take_kept_before(kEndOfTime, held);
  shown_watermark_ = kEndOfTime;
  if (finished_.exchange(true) && !failure_) return;
  send([&] {
    announcer_.expire_all();
    announcer_.send_expiries();
    listener_->on_end();
  });
}

void EventSequencer::close() noexcept {
  std::unique_lock lock(mutex_);
  finished_ = true;
  const auto listener = std::move(listener_);
  auto kept = std::move(kept_);
  lock.unlock();
  for (; !kept.empty(); kept.pop()) release({&kept.top().second, 1});
}

void EventSequencer::take_kept_before(Time time, OwnedHandles& into) {
  for (; !kept_.empty() && kept_.top().first < time; kept_.pop()) {
    into.push_back(kept_.top().second);
  }
}

bool EventSequencer::is_past_horizon(Time time) const {
  return horizon_ && time != kNoTime && time < shifted(watermark_, -*horizon_);
}

Handle EventSequencer::find_or_import(const InputId& id, Time time,
                                      const std::function<Handle()>& make) {
  const std::lock_guard lock(mutex_);
  const auto found = imported_.find(id);
  if (found != imported_.end() && found->second->retain_if_alive()) {
    return handle_of(*found->second);
  }
  if (listener_ && is_past_horizon(time)) {
    fail(Code::out_of_order, "{} has the time {}, more than the horizon of {} before the watermark",
         input_name(*streams_.stream(id.stream), id.partition, id.number), format_time(time),
         format_duration(*horizon_));
  }
  const auto [entry, added] = imported_.try_emplace(id);
  try {
    entry->second = &node_of(make());
  } catch (...) {
    if (added) imported_.erase(entry);
    throw;
  }
  return handle_of(*entry->second);
}

void EventSequencer::note_freed(AncestryNode& input) noexcept {
  const std::lock_guard lock(mutex_);
  const InputId id = streams_.id_of(input);
  if (const auto found = imported_.find(id); found != imported_.end() && found->second == &input) {
    imported_.erase(found);
  }
  if (!input.announced.load(std::memory_order_relaxed) || finished_ || failure_) return;
  input.announced.store(false, std::memory_order_relaxed);
  try {
    read_journal();
    expire(id);
  } catch (...) {
    note_failure();
  }
}

void EventSequencer::send_expiries() noexcept {
  const std::lock_guard lock(mutex_);
  if (with_expiries_.empty() || failure_) return;
  try {
    send([] {});
  } catch (...) {
    note_failure();
  }
}

// Releasing a handle cannot fail, so the exception being handled waits for a call that can.
void EventSequencer::note_failure() noexcept {
  failure_ = std::current_exception();
  log(LogLevel::error, "a tracker could not send an expiry; its next emit will say why");
}

}  // namespace hw::tracker

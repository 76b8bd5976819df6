#include "runtime/provenance/tracker/ledger.hpp"

#include <algorithm>
#include <utility>

#include "runtime/base/error.hpp"
#include "runtime/provenance/tracker/announcer.hpp"
#include "runtime/provenance/tracker/cells.hpp"
#include "runtime/provenance/tracker/tracer.hpp"

namespace hw::tracker {

Ledger::Ledger(Catalog& catalog, std::shared_ptr<GraphListener> listener,
               std::optional<Duration> horizon)
    : catalog_(catalog), horizon_(horizon), listener_(std::move(listener)) {}

// Sends what is waiting and then the caller's events, and flushes: a tracker has no timer that
// could do it later. Streams wait until now so that outlets can be attached after declaring them.
template <class Send>
void Ledger::tell(const Send& send) {
  if (failure_) std::rethrow_exception(failure_);
  if (!listener_) return;
  try {
    for (; const Stream* stream = catalog_.stream(streams_sent_); ++streams_sent_) {
      listener_->on_stream(*stream);
    }
    send_expired(expired_, catalog_, *listener_);
    expired_ = std::vector<InputId>();
    send();
    listener_->flush();
  } catch (...) {
    failure_ = std::current_exception();
    throw;
  }
}

std::uint64_t Ledger::emit(Source& output, std::span<const Time> times,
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
  tell([&] {
    for (const Handle result : results) send_result(node_of(result));
  });
  return first;
}

void Ledger::send_result(const Node& result) {
  Tracer tracer(catalog_);
  tracer.trace(result);
  std::vector<Node*> fresh;
  for (Node* input : tracer.input_nodes()) {
    if (input->announced.load(std::memory_order_relaxed)) continue;
    input->announced.store(true, std::memory_order_relaxed);
    fresh.push_back(input);
    if (input->kind != Kind::imported) continue;
    const Time time = input_time(*input, *catalog_.source_of(*input).stream);
    if (is_past_horizon(time)) continue;
    holds_.emplace(time == kNoTime ? kLatestTime : time, handle_of(*input));
    input->retain();
  }
  send_inputs(fresh, catalog_, *listener_);
  listener_->on_result(tracer.get());
}

void Ledger::advance(Time watermark) {
  {
    // Released after the lock, so that their expiries go ahead of the watermark.
    Held due;
    const std::lock_guard lock(mutex_);
    check_open();
    watermark_ = std::max(watermark_, watermark);
    if (horizon_) take_holds(watermark_ - *horizon_, due);
  }
  const std::lock_guard lock(mutex_);
  tell([&] {
    if (finished_ || watermark <= watermark_sent_) return;
    listener_->on_watermark(watermark);
    watermark_sent_ = watermark;
  });
}

void Ledger::finish(Pool& pool) {
  Held held;
  const std::lock_guard lock(mutex_);
  take_holds(kEndOfTime, held);
  if (finished_.exchange(true) && !failure_) return;
  tell([&] {
    std::vector<InputId> live;
    pool.for_each([&](const Node& node) {
      if (node.announced.load(std::memory_order_relaxed)) live.push_back(catalog_.id_of(node));
    });
    send_expired(live, catalog_, *listener_);
    listener_->on_end();
  });
}

void Ledger::close() noexcept {
  std::unique_lock lock(mutex_);
  finished_ = true;
  const auto listener = std::move(listener_);
  auto holds = std::move(holds_);
  lock.unlock();
  for (; !holds.empty(); holds.pop()) release({&holds.top().second, 1});
}

void Ledger::take_holds(Time before, Held& into) {
  for (; !holds_.empty() && holds_.top().first < before; holds_.pop()) {
    into.push_back(holds_.top().second);
  }
}

bool Ledger::is_past_horizon(Time time) const {
  return horizon_ && time != kNoTime && time < shifted(watermark_, -*horizon_);
}

Handle Ledger::find_or_import(const InputId& id, Time time, const std::function<Handle()>& make) {
  const std::lock_guard lock(mutex_);
  const auto found = imported_.find(id);
  if (found != imported_.end() && found->second->retain_if_alive()) {
    return handle_of(*found->second);
  }
  if (listener_ && is_past_horizon(time)) {
    fail(Code::out_of_order, "{} has the time {}, more than the horizon of {} before the watermark",
         catalog_.name_of(id), format_time(time), format_duration(*horizon_));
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

void Ledger::retire(Node& input) noexcept {
  const std::lock_guard lock(mutex_);
  const InputId id = catalog_.id_of(input);
  if (const auto found = imported_.find(id); found != imported_.end() && found->second == &input) {
    imported_.erase(found);
  }
  if (!input.announced.load(std::memory_order_relaxed) || finished_ || failure_) return;
  input.announced.store(false, std::memory_order_relaxed);
  try {
    expired_.push_back(id);
  } catch (...) {
    failure_ = std::current_exception();
  }
}

void Ledger::send_expiries() noexcept {
  const std::lock_guard lock(mutex_);
  if (expired_.empty() || failure_) return;
  try {
    tell([] {});
  } catch (...) {
    failure_ = std::current_exception();  // for a call that can report it
  }
}

}  // namespace hw::tracker

#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <queue>
#include <span>
#include <vector>

#include "runtime/base/error.hpp"
#include "runtime/provenance/model/announcer.hpp"
#include "runtime/provenance/tracker/release.hpp"
#include "runtime/provenance/tracker/resumed_feed.hpp"
#include "runtime/provenance/tracker/stream_registry.hpp"

namespace hw::tracker {

class NodePool;

// Puts the results, expiries and watermarks of a tracker's threads in one order, and sends them to
// the feed. It also knows the imported inputs, whose expiry depends on the watermark. One lock
// guards it all, and is taken before any other.
//
// A result holds its inputs until it has been sent, so no expiry can overtake a result.
class EventSequencer {
 public:
  // `listener` may be NULL.
  EventSequencer(StreamRegistry& streams, std::shared_ptr<ResumableListener> listener,
                 std::optional<Duration> horizon);

  void check_open() const {
    if (finished_) fail(Code::out_of_order, "the tracker has finished");
  }

  // kEndOfTime once it has finished. It takes no lock.
  Time shown_watermark() const { return shown_watermark_; }

  // Numbers the results, whose handles are zero with provenance off, and returns the first number.
  std::uint64_t emit(StreamPartition& output, std::span<const Time> times,
                     std::span<const Handle> results);
  void advance(Time watermark);
  void send_missing(const StreamPartition& source, Time from, Time to);
  // Expires every live input, and ends the feed.
  void finish();
  // Lets go of the feed without ending it.
  void close() noexcept;

  // A new reference to the imported input with that id. `make` is called if there is none.
  Handle find_or_import(const InputId& id, Time time, const std::function<Handle()>& make);

  // For an announced or imported input that has lost its last reference. `send_expiries` must
  // follow.
  void note_freed(AncestryNode& input) noexcept;
  void send_expiries() noexcept;

  // Syncs the journal. `kept` gets the imported inputs that wait for the horizon, whose nodes the
  // caller saves, and later gives to `keep_restored`.
  void save(NodePool& pool, WordWriter& writer, OwnedHandles& kept);
  void load(WordReader& reader);
  void keep_restored(std::span<const Handle> kept);

 private:
  using TimedHandle = std::pair<Time, Handle>;

  // It flushes every time, because a tracker has no timer that could do so later.
  template <class Send>
  void send(const Send& own_events) {
    if (failure_) std::rethrow_exception(failure_);
    if (!listener_) return;
    try {
      read_journal();
      if (resumed_ && resumed_->has_ended()) return;
      send_waiting_events();
      own_events();
      listener_->flush();
    } catch (...) {
      failure_ = std::current_exception();
      throw;
    }
  }
  void send_waiting_events();
  void send_result(const AncestryNode& result);
  Announcer::Partition& partition_of(const InputId& id);
  void expire(const InputId& id);
  void read_journal();
  void expire_forgotten(NodePool& pool);
  void keep_until_horizon(AncestryNode& imported);
  void take_kept_before(Time time, OwnedHandles& into);
  bool is_past_horizon(Time time) const;
  void note_failure() noexcept;

  StreamRegistry& streams_;
  const std::optional<Duration> horizon_;
  std::atomic<bool> finished_{false};
  std::atomic<Time> shown_watermark_{kNoTime};

  std::mutex mutex_;
  std::shared_ptr<ResumableListener> listener_;
  std::exception_ptr failure_;  // after which the feed gets nothing more
  Announcer announcer_;
  std::map<PartitionId, Announcer::Partition*> with_expiries_;  // that have not been sent
  std::size_t streams_sent_ = 0;
  Time watermark_ = kNoTime;
  Time watermark_sent_ = kNoTime;
  std::optional<ResumedFeed> resumed_;
  bool has_read_journal_ = false;

  std::map<InputId, AncestryNode*> imported_;
  // A reference to each imported input that was announced, earliest first. It may be imported
  // again until the horizon has passed, and must not be announced twice.
  std::priority_queue<TimedHandle, std::vector<TimedHandle>, std::greater<>> kept_;
};

}  // namespace hw::tracker

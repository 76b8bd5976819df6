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
#include "runtime/provenance/model/listener.hpp"
#include "runtime/provenance/tracker/catalog.hpp"
#include "runtime/provenance/tracker/pool.hpp"
#include "runtime/provenance/tracker/release.hpp"

namespace hw::tracker {

// What a tracker's threads must agree on: the numbers of results, the watermark, the imported
// inputs, and the order of the feed. One lock guards it all, and is taken before any other.
//
// A result holds its inputs until its edges are sent, so no expiry can overtake an edge.
class Ledger {
 public:
  // `listener` may be NULL.
  Ledger(Catalog& catalog, std::shared_ptr<GraphListener> listener,
         std::optional<Duration> horizon);

  void check_open() const {
    if (finished_) fail(Code::out_of_order, "the tracker has finished");
  }

  // Numbers the results, whose handles are zero with provenance off, and returns the first number.
  std::uint64_t emit(Source& output, std::span<const Time> times, std::span<const Handle> results);
  void advance(Time watermark);
  void finish(Pool& pool);
  // Lets go of the feed without ending it.
  void close() noexcept;

  // A new reference to the imported input with that id. `make` is called if there is none.
  Handle find_or_import(const InputId& id, Time time, const std::function<Handle()>& make);

  // Notes the death of an input that was announced or imported. `send_expiries` must follow.
  void retire(Node& input) noexcept;
  void send_expiries() noexcept;

 private:
  using Hold = std::pair<Time, Handle>;

  template <class Send>
  void tell(const Send& send);
  void send_result(const Node& result);
  void take_holds(Time before, Held& into);
  bool is_past_horizon(Time time) const;

  Catalog& catalog_;
  const std::optional<Duration> horizon_;
  std::atomic<bool> finished_{false};

  std::mutex mutex_;
  std::shared_ptr<GraphListener> listener_;
  std::exception_ptr failure_;  // after which the feed gets nothing more
  std::size_t streams_sent_ = 0;
  Time watermark_ = kNoTime;
  Time watermark_sent_ = kNoTime;
  std::vector<InputId> expired_;  // and not yet sent
  std::map<InputId, Node*> imported_;
  // References to the imported inputs that were announced, so that each is announced once.
  std::priority_queue<Hold, std::vector<Hold>, std::greater<>> holds_;
};

}  // namespace hw::tracker

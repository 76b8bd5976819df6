#include "runtime/provenance/tracker/release.hpp"

#include <array>
#include <memory>
#include <utility>

#include "runtime/provenance/tracker/tracker.hpp"

namespace hw::tracker {
namespace {

// Dead nodes go back to their pool some hundreds at a time, under one lock.
class Reaper {
 public:
  void release(std::span<const Handle> handles) {
    drop_all(handles);
    while (dying_ != 0) {
      Node& node = node_of(dying_);
      dying_ = static_cast<Handle>(node.number);
      drop_all(node.parents());
      bury(node);
    }
    Pool::free({dead_.data(), dead_count_});
    if (to_tell_) to_tell_->ledger().send_expiries();
  }

 private:
  // A group's members lie far apart, and have mostly left the cache.
  static constexpr std::size_t kLookAhead = 16;

  void drop_all(std::span<const Handle> handles) {
    std::size_t fetched = 1;
    for (std::size_t i = 0; i < handles.size(); ++i) {
      for (; fetched < std::min(i + kLookAhead, handles.size()); ++fetched) {
        __builtin_prefetch(reinterpret_cast<const void*>(handles[fetched]), 1);
      }
      if (handles[i] == 0) continue;
      Node& node = node_of(handles[i]);
      if (!node.drop()) continue;
      if (node.parent_count != 0) {
        node.number = std::exchange(dying_, handles[i]);
        continue;
      }
      if (node.kind == Kind::imported || node.announced.load(std::memory_order_relaxed)) {
        retire(node);
      }
      bury(node);
    }
  }

  void retire(Node& input) {
    const std::shared_ptr<Tracker>& owner = Pool::owner_of(input);
    if (owner != to_tell_) {
      if (to_tell_) to_tell_->ledger().send_expiries();
      to_tell_ = owner;
    }
    owner->ledger().retire(input);
  }

  void bury(Node& node) {
    if (dead_count_ == dead_.size()) Pool::free({dead_.data(), std::exchange(dead_count_, 0)});
    dead_[dead_count_++] = &node;
  }

  Handle dying_ = 0;  // a stack of the dead whose parents have yet to be dropped
  std::shared_ptr<Tracker> to_tell_;
  std::size_t dead_count_ = 0;
  std::array<Node*, 256> dead_;
};

}  // namespace

void release(std::span<const Handle> handles) noexcept {
  Reaper reaper;
  reaper.release(handles);
}

}  // namespace hw::tracker

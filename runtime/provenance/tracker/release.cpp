#include "runtime/provenance/tracker/release.hpp"

#include <array>
#include <memory>
#include <utility>

#include "runtime/provenance/tracker/tracker.hpp"

namespace hw::tracker {
namespace {

// Drops references, and frees the nodes that are left with none. They go back to their pool some
// hundreds at a time, under one lock.
class Releaser {
 public:
  void release(std::span<const Handle> handles) {
    drop_all(handles);
    while (unreferenced_ != 0) {
      AncestryNode& node = node_of(unreferenced_);
      unreferenced_ = static_cast<Handle>(node.number);
      drop_all(node.parents());
      free_later(node);
    }
    NodePool::free({to_free_.data(), free_count_});
    if (with_expiries_) with_expiries_->events().send_expiries();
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
      AncestryNode& node = node_of(handles[i]);
      if (!node.drop()) continue;
      if (node.parent_count != 0) {
        node.number = std::exchange(unreferenced_, handles[i]);
        continue;
      }
      if (node.kind == NodeKind::imported || node.announced.load(std::memory_order_relaxed)) {
        note_freed(node);
      }
      free_later(node);
    }
  }

  void note_freed(AncestryNode& input) {
    const std::shared_ptr<Tracker>& owner = NodePool::owner_of(input);
    if (owner != with_expiries_) {
      if (with_expiries_) with_expiries_->events().send_expiries();
      with_expiries_ = owner;
    }
    owner->events().note_freed(input);
  }

  void free_later(AncestryNode& node) {
    if (free_count_ == to_free_.size())
      NodePool::free({to_free_.data(), std::exchange(free_count_, 0)});
    to_free_[free_count_++] = &node;
  }

  Handle unreferenced_ = 0;  // the top of a stack of nodes whose parents are still to be dropped
  std::shared_ptr<Tracker> with_expiries_;  // that it has yet to send
  std::size_t free_count_ = 0;
  std::array<AncestryNode*, 256> to_free_;
};

}  // namespace

void release(std::span<const Handle> handles) noexcept {
  Releaser releaser;
  releaser.release(handles);
}

}  // namespace hw::tracker

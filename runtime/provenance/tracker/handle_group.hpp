#pragma once

#include <span>

#include "runtime/base/buffer.hpp"
#include "runtime/base/error.hpp"
#include "runtime/provenance/tracker/node_pool.hpp"
#include "runtime/provenance/tracker/release.hpp"

namespace hw::tracker {

// The handles of an open window. They are kept in an array, not chained through the nodes, so a
// row can be in any number of groups, and nodes can be prefetched while they are freed.
class HandleGroup {
 public:
  HandleGroup() = default;
  HandleGroup(const HandleGroup&) = delete;
  HandleGroup& operator=(const HandleGroup&) = delete;
  ~HandleGroup() { release(members()); }

  std::span<const Handle> members() const { return {members_.data(), members_.size()}; }

  // Takes over the reference, unless it throws.
  void collect(Handle handle) {
    if (handle == 0) return;
    claim(NodePool::owner_of(node_of(handle)).get());
    members_.push_back(handle);
  }

  // Undoes the last `collect`, which was given this handle.
  void undo_collect(Handle handle) {
    if (handle != 0) members_.pop_back();
  }

  void merge(HandleGroup& other) {
    if (&other == this || other.members_.empty()) return;
    claim(other.owner_);
    // The smaller is copied, so that a growing session is not copied again and again.
    const bool larger = other.members_.size() > members_.size();
    (larger ? other : *this).members_.append((larger ? *this : other).members());
    if (larger) members_.swap(other.members_);
    other.forget();
  }

  bool can_be_sealed_by(const Tracker& tracker) const {
    return members_.empty() || owner_ == &tracker;
  }

  // Empties the group without releasing anything.
  void forget() {
    members_.clear();
    if (members_.bytes_held() > kKeptBytes) members_ = {};
  }

 private:
  static constexpr std::size_t kKeptBytes = 4096;

  void claim(const Tracker* owner) {
    if (owner != owner_ && !members_.empty()) {
      fail(Code::invalid_argument, "the group holds handles of another tracker");
    }
    owner_ = owner;
  }

  Buffer<Handle> members_;
  const Tracker* owner_ = nullptr;  // while it has members, which keep the tracker alive
};

}  // namespace hw::tracker

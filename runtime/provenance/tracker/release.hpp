#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "runtime/provenance/tracker/node.hpp"

namespace hw::tracker {

inline void retain(Handle handle) noexcept {
  if (handle != 0) node_of(handle).retain();
}

// Frees what only these handles reached, without recursion, and tells the feed what has expired.
// The handles may be of several trackers. The caller must hold none of their locks.
void release(std::span<const Handle> handles) noexcept;

// Handles that are released when it is destroyed.
struct OwnedHandles : std::vector<Handle> {
  OwnedHandles() = default;
  OwnedHandles(const OwnedHandles&) = delete;
  OwnedHandles& operator=(const OwnedHandles&) = delete;
  ~OwnedHandles() { release(*this); }
};

}  // namespace hw::tracker

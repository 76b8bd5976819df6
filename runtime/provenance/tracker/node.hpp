#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "runtime/base/time.hpp"

namespace hw::tracker {

// The address of a node, or zero for no ancestry.
using Handle = std::uintptr_t;

enum class NodeKind : std::uint8_t {
  input,
  imported,  // an input of another tracker, which can be found by its id
  hidden,    // joins its parents, and has no row: explanations look through it
  step,      // or a result
};

// A row of the ancestry graph. Its parents, a step's time, and its cells follow it in memory.
// Nothing but `count` and `announced` changes while a handle reaches it.
struct AncestryNode {
  // A count that gets here stays here: the node leaks, and is never freed too soon.
  static constexpr std::uint32_t kSaturated = 1U << 31;

  std::atomic<std::uint32_t> count{1};  // of handles and children
  std::uint32_t partition_id = 0;       // of its StreamPartition
  std::uint32_t parent_count = 0;
  std::uint16_t page_offset = 0;  // from the start of its page in the NodePool
  NodeKind kind : 7 = NodeKind::hidden;
  bool has_nulls : 1 = false;
  std::atomic<bool> announced{false};
  // Of an input or a result. While a node with parents is being freed, it holds the next such node.
  std::uint64_t number = 0;

  bool is_input() const { return kind == NodeKind::input || kind == NodeKind::imported; }

  Handle* parent_slots() { return reinterpret_cast<Handle*>(this + 1); }
  std::span<const Handle> parents() const {
    return {reinterpret_cast<const Handle*>(this + 1), parent_count};
  }

  static constexpr std::size_t cells_offset(NodeKind kind, std::size_t parents) {
    return sizeof(AncestryNode) + parents * sizeof(Handle) +
           (kind == NodeKind::step ? sizeof(Time) : 0);
  }
  char* cells() { return reinterpret_cast<char*>(this) + cells_offset(kind, parent_count); }
  const char* cells() const { return const_cast<AncestryNode*>(this)->cells(); }

  void set_step_time(Time time) { std::memcpy(cells() - sizeof time, &time, sizeof time); }
  Time step_time() const {
    Time time = 0;
    std::memcpy(&time, cells() - sizeof time, sizeof time);
    return time;
  }

  void retain() {
    if (count.fetch_add(1, std::memory_order_relaxed) >= kSaturated) [[unlikely]] {
      count.store(kSaturated + kSaturated / 2, std::memory_order_relaxed);
    }
  }

  // For a caller that holds no reference, and so may find the count at zero already.
  bool retain_if_alive() {
    std::uint32_t seen = count.load(std::memory_order_relaxed);
    while (seen != 0 && seen < kSaturated && !count.compare_exchange_weak(seen, seen + 1)) {
    }
    return seen != 0;
  }

  // Returns whether that was the last reference.
  bool drop() {
    const std::uint32_t seen = count.load(std::memory_order_acquire);
    // A sole owner needs no atomic decrement, unless `retain_if_alive` can find the node.
    if (seen == 1 && kind != NodeKind::imported) {
      count.store(0, std::memory_order_relaxed);
      return true;
    }
    return seen < kSaturated && count.fetch_sub(1, std::memory_order_acq_rel) == 1;
  }
};

static_assert(sizeof(AncestryNode) == 24);

inline AncestryNode& node_of(Handle handle) { return *reinterpret_cast<AncestryNode*>(handle); }
inline Handle handle_of(const AncestryNode& node) { return reinterpret_cast<Handle>(&node); }

}  // namespace hw::tracker

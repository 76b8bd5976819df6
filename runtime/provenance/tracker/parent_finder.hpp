#pragma once

#include <span>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "runtime/provenance/tracker/node.hpp"

namespace hw::tracker {

// Finds the parents that an explanation shows for a row: the nearest steps and inputs, looking
// through hidden nodes. One finder serves all the rows of one explanation.
//
// A node can only be met twice if it, or a hidden node before it, has several references. Most
// have one, and are never looked up in a map.
class ParentFinder {
 public:
  // Calls visit(node, may_recur), perhaps more than once for a node.
  template <class Visit>
  void for_each_visible(std::span<const Handle> parents, const Visit& visit) {
    const Walk done = walk(parents, visit);
    if (done.met_again != 0 && done.hidden_nodes > kFewHiddenNodes) add_shortcut(done.met_again);
  }

 private:
  static constexpr std::size_t kFewHiddenNodes = 32;

  struct Walk {
    std::size_t hidden_nodes = 0;
    Handle met_again = 0;  // the first hidden node without a shortcut that an earlier walk passed
  };

  template <class Visit>
  Walk walk(std::span<const Handle> parents, const Visit& visit) {
    Walk done;
    ++walks_;
    bool has_passed_shared = false;
    stack_.assign(parents.rbegin(), parents.rend());
    while (!stack_.empty()) {
      const Handle handle = stack_.back();
      stack_.pop_back();
      AncestryNode& node = node_of(handle);
      const bool is_shared = node.count.load(std::memory_order_relaxed) > 1;
      if (node.kind != NodeKind::hidden) {
        visit(node, is_shared || has_passed_shared);
        continue;
      }
      std::span<const Handle> behind = node.parents();
      if (is_shared) {
        const std::size_t last = std::exchange(last_walk_[handle], walks_);
        if (last == walks_) continue;
        has_passed_shared = true;
        if (const auto shortcut = shortcuts_.find(handle); shortcut != shortcuts_.end()) {
          if (!shortcut->second.empty()) behind = shortcut->second;
        } else if (last != 0 && done.met_again == 0) {
          done.met_again = handle;
        }
      }
      ++done.hidden_nodes;
      stack_.insert(stack_.end(), behind.rbegin(), behind.rend());
    }
    return done;
  }

  // Remembers the visible nodes behind a hidden one, so that the many steps which share a long
  // chain of hidden nodes do not each walk it again.
  void add_shortcut(Handle hidden) {
    std::vector<Handle> visible;
    std::unordered_set<Handle> known;
    const Walk done = walk(node_of(hidden).parents(), [&](const AncestryNode& node, bool) {
      if (known.insert(handle_of(node)).second) visible.push_back(handle_of(node));
    });
    shortcuts_[hidden] =
        done.hidden_nodes > visible.size() ? std::move(visible) : std::vector<Handle>();
  }

  std::size_t walks_ = 0;
  std::vector<Handle> stack_;
  std::unordered_map<Handle, std::size_t> last_walk_;
  std::unordered_map<Handle, std::vector<Handle>> shortcuts_;  // empty where walking is as fast
};

}  // namespace hw::tracker

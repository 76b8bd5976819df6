#pragma once

#include <span>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "runtime/provenance/tracker/node.hpp"

namespace hw::tracker {

// Finds the steps and inputs that lie behind links, for one row after another of an explanation.
// Only a node with several references can be met twice, or one behind such a link, so most nodes
// are never looked up.
class LinkWalker {
 public:
  // Calls visit(node, may_recur), perhaps more than once for a node.
  template <class Visit>
  void look_through(std::span<const Handle> parents, const Visit& visit) {
    const Walk done = walk(parents, visit);
    if (done.met_again != 0 && done.links > kFewLinks) make_shortcut(done.met_again);
  }

 private:
  static constexpr std::size_t kFewLinks = 32;

  struct Walk {
    std::size_t links = 0;
    Handle met_again = 0;  // the first link that an earlier walk passed, and that has no shortcut
  };

  template <class Visit>
  Walk walk(std::span<const Handle> parents, const Visit& visit) {
    Walk done;
    ++walks_;
    bool behind_shared_link = false;
    stack_.assign(parents.rbegin(), parents.rend());
    while (!stack_.empty()) {
      const Handle handle = stack_.back();
      stack_.pop_back();
      Node& node = node_of(handle);
      const bool shared = node.count.load(std::memory_order_relaxed) > 1;
      if (node.kind != Kind::link) {
        visit(node, shared || behind_shared_link);
        continue;
      }
      std::span<const Handle> behind = node.parents();
      if (shared) {
        const std::size_t last = std::exchange(last_walk_[handle], walks_);
        if (last == walks_) continue;
        behind_shared_link = true;
        if (const auto shortcut = shortcuts_.find(handle); shortcut != shortcuts_.end()) {
          if (!shortcut->second.empty()) behind = shortcut->second;
        } else if (last != 0 && done.met_again == 0) {
          done.met_again = handle;
        }
      }
      ++done.links;
      stack_.insert(stack_.end(), behind.rbegin(), behind.rend());
    }
    return done;
  }

  // Each step must list what lies behind a link that it shares, but need not walk the links again.
  void make_shortcut(Handle link) {
    std::vector<Handle> ends;
    std::unordered_set<Handle> known;
    const Walk done = walk(node_of(link).parents(), [&](const Node& node, bool) {
      if (known.insert(handle_of(node)).second) ends.push_back(handle_of(node));
    });
    shortcuts_[link] = done.links > ends.size() ? std::move(ends) : std::vector<Handle>();
  }

  std::size_t walks_ = 0;
  std::vector<Handle> stack_;
  std::unordered_map<Handle, std::size_t> last_walk_;
  std::unordered_map<Handle, std::vector<Handle>> shortcuts_;  // empty where it would not pay
};

}  // namespace hw::tracker

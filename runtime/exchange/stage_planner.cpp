#include "runtime/exchange/stage_planner.hpp"

#include <algorithm>
#include <numeric>

namespace hw::plan {
namespace {

using Places = std::vector<std::size_t>;

// The columns whose hash says which worker has a row. With none, worker 0 has all the rows. If it
// is absent, a row may be anywhere.
using Spread = std::optional<Places>;

// Where each of `columns` is in `list`.
Spread places_in(const Places& list, const Spread& columns) {
  if (!columns) return std::nullopt;
  Places places;
  for (const std::size_t column : *columns) {
    const auto found = std::ranges::find(list, column);
    if (found == list.end()) return std::nullopt;
    places.push_back(found - list.begin());
  }
  return places;
}

Spread after(const Transform& transform, const Spread& spread) {
  Places sources;
  for (const ExpressionPtr& column : transform.columns) {
    sources.push_back(column->passed_column().value_or(SIZE_MAX));
  }
  return places_in(sources, spread);
}

Places at(const Places& list, const Places& places) {
  Places picked;
  for (const std::size_t place : places) picked.push_back(list[place]);
  return picked;
}

Places every(const Places& list) {
  Places places(list.size());
  std::iota(places.begin(), places.end(), 0);
  return places;
}

class StagePlanner {
 public:
  std::vector<Node> cut(std::vector<Node> whole) && {
    Places new_index;
    for (Node& node : whole) {
      node.inputs = at(new_index, node.inputs);
      Spread spread = std::visit([&](const auto& op) { return place(op, node); }, node.operation);
      new_index.push_back(add(std::move(node), std::move(spread)));
    }
    return std::move(nodes_);
  }

 private:
  // Each of these gives the node the inputs that it needs, and returns the spread of its own rows.
  static Spread place(const Table&, Node&) { return std::nullopt; }
  static Spread place(const Exchange&, Node&) { return std::nullopt; }

  Spread place(const Select& select, Node& node) {
    return after(select.transform, spreads_[node.inputs[0]]);
  }

  Spread place(const Union&, Node& node) {
    const Spread& first = spreads_[node.inputs[0]];
    const auto agrees = [&](std::size_t input) { return spreads_[input] == first; };
    return std::ranges::all_of(node.inputs, agrees) ? first : std::nullopt;
  }

  Spread place(const Window& window, Node& node) {
    return after(window.transform, bring_together(node, 0, window.keys));
  }

  Spread place(const Lag& lag, Node& node) {
    return at(lag.keys, bring_together(node, 0, lag.keys));
  }

  Spread place(const Join& join, Node& node) {
    if (!join.bound) {
      exchange(node, 1, {.is_broadcast = true});
    } else if (!keys_in_use(node, 0, join.left_keys) && keys_in_use(node, 1, join.right_keys)) {
      spread_by(node, 0, at(join.left_keys, bring_together(node, 1, join.right_keys)));
    } else {
      spread_by(node, 1, at(join.right_keys, bring_together(node, 0, join.left_keys)));
    }
    return after(join.transform, spreads_[node.inputs[0]]);
  }

  Spread place(const Output&, Node& node) { return bring_together(node, 0, {}); }

  // Rows that are spread by some of the keys are together already. So are those on worker 0, but
  // they are better shared out again.
  Spread keys_in_use(const Node& node, std::size_t port, const Places& keys) const {
    const Spread used = places_in(keys, spreads_[node.inputs[port]]);
    return used && used->empty() == keys.empty() ? used : std::nullopt;
  }

  // Gets the rows with equal keys to one worker. Returns which of the keys decide that.
  Places bring_together(Node& node, std::size_t port, const Places& keys) {
    Places used = keys_in_use(node, port, keys).value_or(every(keys));
    spread_by(node, port, at(keys, used));
    return used;
  }

  void spread_by(Node& node, std::size_t port, const Places& columns) {
    if (spreads_[node.inputs[port]] != columns) exchange(node, port, {columns});
  }

  void exchange(Node& node, std::size_t port, const Exchange& wanted) {
    std::size_t& input = node.inputs[port];
    const auto existing = std::ranges::find_if(nodes_, [&](const Node& other) {
      const auto* made = std::get_if<Exchange>(&other.operation);
      return made != nullptr && *made == wanted && other.inputs[0] == input;
    });
    input = existing != nodes_.end() ? existing - nodes_.begin()
                                     : add({wanted, {input}, nodes_[input].types, node.stream},
                                           wanted.is_broadcast ? Spread() : wanted.keys);
  }

  std::size_t add(Node node, Spread spread) {
    nodes_.push_back(std::move(node));
    spreads_.push_back(std::move(spread));
    return nodes_.size() - 1;
  }

  std::vector<Node> nodes_;
  std::vector<Spread> spreads_;  // by node
};

}  // namespace

Plan cut_into_stages(Plan whole) {
  whole.nodes = StagePlanner().cut(std::move(whole.nodes));
  return whole;
}

}  // namespace hw::plan

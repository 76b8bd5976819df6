#include "runtime/exchange/stage_planner.hpp"

#include <algorithm>
#include <numeric>

namespace hw::plan {
namespace {

using Indices = std::vector<std::size_t>;

// How a node's rows are divided among the workers: by the hash of these columns. An empty list puts
// all rows on worker 0, and no list means that a row may be on any worker.
using Partitioning = std::optional<Indices>;

// The index in `list` of each of `columns`, or nothing if one is missing.
Partitioning indices_in(const Indices& list, const Partitioning& columns) {
  if (!columns) return std::nullopt;
  Indices indices;
  for (const std::size_t column : *columns) {
    const auto found = std::ranges::find(list, column);
    if (found == list.end()) return std::nullopt;
    indices.push_back(found - list.begin());
  }
  return indices;
}

// A partitioning survives a transform if its columns are passed on unchanged.
Partitioning after_transform(const Transform& transform, const Partitioning& partitioning) {
  Indices passed;
  for (const ExpressionPtr& column : transform.columns) {
    passed.push_back(column->passed_column().value_or(SIZE_MAX));
  }
  return indices_in(passed, partitioning);
}

Indices pick_at(const Indices& list, const Indices& indices) {
  Indices picked;
  for (const std::size_t index : indices) picked.push_back(list[index]);
  return picked;
}

Indices all_indices(const Indices& list) {
  Indices indices(list.size());
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

class StagePlanner {
 public:
  std::vector<PlanNode> add_exchanges(std::vector<PlanNode> unstaged) && {
    Indices new_index;
    for (PlanNode& node : unstaged) {
      node.inputs = pick_at(new_index, node.inputs);
      Partitioning partitioning =
          std::visit([&](const auto& op) { return distribute(op, node); }, node.operation);
      new_index.push_back(add(std::move(node), std::move(partitioning)));
    }
    return std::move(nodes_);
  }

 private:
  // One overload for each operator. It adds the exchanges that the operator's inputs need, and
  // returns the partitioning of its output.
  static Partitioning distribute(const Table&, PlanNode&) { return std::nullopt; }
  static Partitioning distribute(const Exchange&, PlanNode&) { return std::nullopt; }

  Partitioning distribute(const Select& select, PlanNode& node) {
    return after_transform(select.transform, partitionings_[node.inputs[0]]);
  }

  Partitioning distribute(const Union&, PlanNode& node) {
    const Partitioning& first = partitionings_[node.inputs[0]];
    const auto agrees = [&](std::size_t input) { return partitionings_[input] == first; };
    return std::ranges::all_of(node.inputs, agrees) ? first : std::nullopt;
  }

  Partitioning distribute(const Window& window, PlanNode& node) {
    return after_transform(window.transform, colocate(node, 0, window.keys));
  }

  Partitioning distribute(const Lag& lag, PlanNode& node) { return by_keys(lag.order, node); }
  Partitioning distribute(const Rank& rank, PlanNode& node) { return by_keys(rank.order, node); }
  Partitioning distribute(const Frame& frame, PlanNode& node) { return by_keys(frame.order, node); }
  Partitioning distribute(const Sort& sort, PlanNode& node) { return by_keys(sort.order, node); }
  Partitioning distribute(const Match& match, PlanNode& node) {
    return after_transform(match.transform, colocate(node, 0, match.order.keys));
  }
  Partitioning distribute(const Unnest& unnest, PlanNode& node) {
    return indices_in(unnest.carried, partitionings_[node.inputs[0]]);
  }
  Partitioning distribute(const AsofJoin& join, PlanNode& node) {
    partition_by(node, 1, pick_at(join.right_keys, colocate(node, 0, join.left.keys)));
    return after_transform(join.transform, partitionings_[node.inputs[0]]);
  }
  Partitioning distribute(const Join& join, PlanNode& node) {
    if (!join.bound) {
      exchange(node, 1, {.is_broadcast = true});
    } else if ((join.stops_at_first || !keys_already_partitioning(node, 0, join.left_keys)) &&
               keys_already_partitioning(node, 1, join.right_keys)) {
      // A right side that has been sorted must stay where it is.
      partition_by(node, 0, pick_at(join.left_keys, colocate(node, 1, join.right_keys)));
    } else {
      partition_by(node, 1, pick_at(join.right_keys, colocate(node, 0, join.left_keys)));
    }
    return after_transform(join.transform, partitionings_[node.inputs[0]]);
  }

  Partitioning distribute(const Output&, PlanNode& node) { return colocate(node, 0, {}); }

  // For an operator whose columns begin with those of its input.
  Partitioning by_keys(const Ordering& order, PlanNode& node) {
    return pick_at(order.keys, colocate(node, 0, order.keys));
  }

  // If the input is already partitioned by some of `keys`, rows with equal keys are together, and
  // this returns which keys those are. Rows that are all on worker 0 do not count, as spreading
  // them again is faster.
  Partitioning keys_already_partitioning(const PlanNode& node, std::size_t port,
                                         const Indices& keys) const {
    const Partitioning used = indices_in(keys, partitionings_[node.inputs[port]]);
    return used && used->empty() == keys.empty() ? used : std::nullopt;
  }

  // Ensures that rows with equal keys reach one worker. Returns which of `keys` are hashed for
  // that.
  Indices colocate(PlanNode& node, std::size_t port, const Indices& keys) {
    Indices used = keys_already_partitioning(node, port, keys).value_or(all_indices(keys));
    partition_by(node, port, pick_at(keys, used));
    return used;
  }

  void partition_by(PlanNode& node, std::size_t port, const Indices& columns) {
    if (partitionings_[node.inputs[port]] != columns) exchange(node, port, {columns});
  }

  // Reroutes an input through an Exchange, sharing an equal one if it exists.
  void exchange(PlanNode& node, std::size_t port, const Exchange& wanted) {
    std::size_t& input = node.inputs[port];
    const auto existing = std::ranges::find_if(nodes_, [&](const PlanNode& other) {
      const auto* made = std::get_if<Exchange>(&other.operation);
      return made != nullptr && *made == wanted && other.inputs[0] == input;
    });
    input = existing != nodes_.end() ? existing - nodes_.begin()
                                     : add({wanted, {input}, nodes_[input].types, node.stream},
                                           wanted.is_broadcast ? Partitioning() : wanted.keys);
  }

  std::size_t add(PlanNode node, Partitioning partitioning) {
    nodes_.push_back(std::move(node));
    partitionings_.push_back(std::move(partitioning));
    return nodes_.size() - 1;
  }

  std::vector<PlanNode> nodes_;
  std::vector<Partitioning> partitionings_;  // by node
};

}  // namespace

Plan cut_into_stages(Plan unstaged) {
  unstaged.nodes = StagePlanner().add_exchanges(std::move(unstaged.nodes));
  return unstaged;
}

}  // namespace hw::plan

// The inputs that gave an aggregate its value. A journal does not have the aggregates' arguments,
// so the query is run again on a result's inputs, which make up the same groups.

#include <cmath>
#include <set>
#include <unordered_map>

#include "runtime/executor/executor.hpp"
#include "runtime/questions/column_flow.hpp"
#include "runtime/questions/summary.hpp"
#include "runtime/syntax/lexer.hpp"

namespace hw::questions {
namespace {

using namespace engine;
using sql::is_among;
using Rows = std::vector<std::uint32_t>;

std::span<const plan::Aggregate> aggregates_of(const plan::PlanNode& node) {
  if (const auto* window = std::get_if<plan::Window>(&node.operation)) return window->aggregates;
  if (const auto* frame = std::get_if<plan::Frame>(&node.operation)) return frame->aggregates;
  return {};
}

std::string_view name_of(const plan::Aggregate& aggregate) {
  return aggregate.builtin != nullptr ? aggregate.builtin->names[0] : "";
}

bool picks_rows(const plan::Aggregate& aggregate) {
  return is_among(name_of(aggregate),
                  "min max arg_min arg_max first last percentile_cont percentile_disc");
}

bool is_deciding(const plan::Aggregate& aggregate) {
  return aggregate.filter || picks_rows(aggregate);
}

// `rows` are in order of time.
Rows deciding_rows(const plan::Aggregate& aggregate, Views columns, Rows rows) {
  if (aggregate.filter)
    std::erase_if(rows, [&](std::uint32_t row) {
      return columns[*aggregate.filter].value(row).integer == 0;
    });
  if (!picks_rows(aggregate)) return rows;
  const std::string_view name = name_of(aggregate);
  std::erase_if(
      rows, [&](std::uint32_t row) { return columns[aggregate.arguments.back()].is_null(row); });
  if (rows.empty()) return rows;
  if (is_among(name, "first last")) return {name == "first" ? rows.front() : rows.back()};

  const bool descends =
      name.ends_with("max") || (!aggregate.order.empty() && aggregate.order[0].descends);
  const SortKey key{aggregate.arguments.back(), descends};
  sort_rows(columns, {&key, 1}, rows);
  const auto count = static_cast<double>(rows.size());
  if (name == "percentile_disc")
    return {
        rows[static_cast<std::size_t>(std::max(std::ceil(aggregate.fraction * count), 1.0)) - 1]};
  if (name == "percentile_cont") {
    const double place = aggregate.fraction * (count - 1);
    return {rows[static_cast<std::size_t>(place)],
            rows[static_cast<std::size_t>(std::ceil(place))]};
  }
  std::erase_if(rows, [&, best = rows[0]](std::uint32_t row) {
    return compare_rows(columns, {&key, 1}, best, row) != 0;
  });
  return rows;
}

// Keeps all the rows that enter the operators with such aggregates.
class Arguments final : public Probe {
 public:
  struct Entered {
    Columns cells;
    Buffer<Time> times{};
    Buffer<Ref> refs{};
    std::unordered_multimap<Ref, std::uint32_t> rows{};
  };

  explicit Arguments(Executor& executor)
      : plan_(executor.plan()), ancestry_(executor.context().ancestry) {
    for (std::size_t node = 0; node < plan_.nodes.size(); ++node) {
      if (std::ranges::any_of(aggregates_of(plan_.nodes[node]), is_deciding))
        by_node.emplace(node, Entered{Columns(plan_.nodes[plan_.nodes[node].inputs[0]].types)});
    }
  }

  void on_emit(const Operator& op, const Batch& batch) override {
    for (auto& [node, entered] : by_node) {
      if (plan_.nodes[node].inputs[0] != op.index()) continue;
      const auto* window = std::get_if<plan::Window>(&plan_.nodes[node].operation);
      const bool by_column = window != nullptr && !window->orders_by_row_time;
      const std::size_t first = entered.refs.size();
      batch.lineage->hold(batch.rows, entered.refs);
      entered.cells.append_ascending(batch.columns, batch.rows);
      append(entered.times,
             by_column ? batch.columns[window->time.index].cells<Time>() : batch.times, batch.rows);
      for (std::size_t row = first; row < entered.refs.size(); ++row)
        entered.rows.emplace(
            window != nullptr ? entered.refs[row] : as_retained(entered.refs[row], node), row);
    }
  }

  // The rows that a stored row of the node was made from, in order of time.
  Rows members_of(Ref made, std::size_t node) {
    const Entered& entered = by_node.at(node);
    std::set<std::uint32_t> members;
    std::set<Ref> seen;
    Refs own = ancestry_.parents_of(ancestry_.locate(made));
    // A frame's row has itself as its last parent, whether or not it is in the frame.
    if (std::holds_alternative<plan::Frame>(plan_.nodes[node].operation))
      own = own.first(own.size() - 1);
    for (std::vector<Ref> unseen(own.begin(), own.end()); !unseen.empty();) {
      const Ref ref = unseen.back();
      unseen.pop_back();
      if (!seen.insert(ref).second) continue;
      for (auto [at, end] = entered.rows.equal_range(ref); at != end; ++at)
        members.insert(at->second);
      if (const RowLocation at = ancestry_.locate(ref); at.chunk->store.node() == node) {
        const Refs parents = ancestry_.parents_of(at);
        unseen.insert(unseen.end(), parents.begin(), parents.end());
      }
    }
    Rows rows(members.begin(), members.end());
    std::ranges::stable_sort(rows, {}, [&](std::uint32_t row) { return entered.times[row]; });
    return rows;
  }

  std::map<std::size_t, Entered> by_node;

 private:
  // As OrderedOperator::retain keeps it: without what the other OVERs of its SELECT looked up.
  Ref as_retained(Ref ref, std::size_t node) {
    for (;;) {
      const RowLocation at = ancestry_.locate(ref);
      const plan::PlanNode& maker = plan_.nodes[at.chunk->store.node()];
      const bool is_over = std::holds_alternative<plan::Lag>(maker.operation) ||
                           std::holds_alternative<plan::Frame>(maker.operation);
      if (!is_over || maker.stream != plan_.nodes[node].stream) return ref;
      ref = ancestry_.parents_of(at).back();
    }
  }

  const plan::Plan& plan_;
  Ancestry& ancestry_;
};

// The inputs come in the order of their numbers, and without the rows around them. So they must not
// be rejected for their times, nor dropped for their ranks.
plan::Plan plan_for_some_inputs(const sql::BoundQuery& query) {
  plan::Plan plan = query.plan_again();
  std::vector<bool> follows_rank;
  for (plan::PlanNode& node : plan.nodes) {
    if (auto* table = std::get_if<plan::Table>(&node.operation)) {
      table->max_jump.reset();
      table->lateness = kLatestTime - kEarliestTime;
    }
    auto* select = std::get_if<plan::Select>(&node.operation);
    follows_rank.push_back(std::holds_alternative<plan::Rank>(node.operation) ||
                           (select != nullptr && follows_rank[node.inputs[0]]));
    if (select != nullptr && follows_rank.back()) select->transform.filter.reset();
  }
  return plan;
}

void push_run(Executor& executor, Source& source, const ExplanationCursor::InputRun& run) {
  const Stream& given = source.table->given();
  Columns rows(types_of(given));
  for (std::size_t first = 0; first < run.numbers.size(); first += kBatchRows) {
    const std::size_t count = std::min(kBatchRows, run.numbers.size() - first);
    rows.clear();
    for (std::size_t column = 0; column < rows.width(); ++column) {
      const auto place =
          std::ranges::find(run.table->columns, given.columns[column]) - run.table->columns.begin();
      for (std::size_t i = first; i < first + count; ++i) {
        const RowView input = run.input(i);
        rows[column].append(input.columns[place].value(input.row));
      }
    }
    executor.perform(source.call(Call::Kind::push, count, kLatestTime), &source,
                     {rows.views(), &run.numbers[first]});
  }
}

// Gives the inputs' ids in the executor, in their order in `why`. Empty if it lacks their tables.
std::vector<InputId> push_inputs(Executor& executor, const ExplanationCursor& why) {
  std::vector<InputId> ids;
  std::vector<Source*> sources;
  const auto tables = executor.dataflow().tables();
  for (const ExplanationCursor::InputRun& run : why.input_runs()) {
    const auto table = std::ranges::find_if(tables, [&](const Table* one) {
      return one->stream().name == run.table->name && one->stream().columns == run.table->columns;
    });
    if (table == tables.end()) return {};
    Source& source = *sources.emplace_back(&executor.source_for(**table, run.partition));
    executor.perform(source.call(Call::Kind::open), &source);
    for (const std::uint64_t number : run.numbers)
      ids.push_back({(*table)->stream().index, run.partition, number});
  }
  for (const bool lookups : {true, false}) {
    for (std::size_t i = 0; i < sources.size(); ++i) {
      if (sources[i]->table->is_lookup() == lookups)
        push_run(executor, *sources[i], why.input_runs()[i]);
    }
    for (Table* table : tables) {
      if (table->is_lookup()) table->close_all();
    }
    executor.perform({Call::Kind::tick});
  }
  executor.perform({Call::Kind::finish});
  return ids;
}

std::optional<Ref> find_result(Context& context, const ExplanationCursor& why) {
  const RowView wanted = why.result();
  while (const Results* results = context.outbox.pull()) {
    for (std::size_t row = 0; row < results->size() && results->view->name == wanted.stream->name;
         ++row) {
      const Refs ref(&results->refs[row], 1);
      if (results->times[row] == wanted.time &&
          context.walk.inputs_of(ref).size() == why.input_count())
        return ref[0];
    }
    context.outbox.drop_pulled();
  }
  return std::nullopt;
}

}  // namespace

bool has_deciding_aggregates(const plan::Plan& plan) {
  return std::ranges::any_of(plan.nodes, [](const plan::PlanNode& node) {
    return std::ranges::any_of(aggregates_of(node), is_deciding);
  });
}

std::optional<std::vector<Deciding>> find_deciding(const sql::BoundQuery& query,
                                                   const ExplanationCursor& why) {
  std::vector<Deciding> found;
  if (!has_deciding_aggregates(query.plan)) return found;
  Executor executor(plan_for_some_inputs(query), {.keep_rejections = false});
  executor.show_outranked_rows();
  Context& context = executor.context();
  Arguments arguments(executor);
  context.probe = &arguments;
  std::map<InputId, std::uint32_t> positions;
  for (const InputId& id : push_inputs(executor, why)) positions.emplace(id, positions.size());
  const std::optional<Ref> result = find_result(context, why);
  if (!result) return std::nullopt;

  // By node, the result's own first, and then by aggregate.
  std::map<std::size_t, std::map<std::size_t, Buffer<Ref>>, std::greater<>> deciding;
  Buffer<Ref> ancestors;
  ancestors.append(context.walk.find({&*result, 1}));
  for (const Ref ancestor : ancestors) {
    const Store& store = context.ancestry.locate(ancestor).chunk->store;
    const auto entered = arguments.by_node.find(store.node());
    if (store.is_helper() || entered == arguments.by_node.end()) continue;
    const Rows members = arguments.members_of(ancestor, store.node());
    const auto aggregates = aggregates_of(query.plan.nodes[store.node()]);
    for (std::size_t i = 0; i < aggregates.size(); ++i) {
      if (!is_deciding(aggregates[i])) continue;
      append(deciding[store.node()][i], entered->second.refs.data(),
             deciding_rows(aggregates[i], entered->second.cells.views(), members));
    }
  }
  for (const auto& [node, aggregates] : deciding) {
    for (const auto& [place, refs] : aggregates) {
      Deciding& made = found.emplace_back(Deciding{
          view_of(query, node).name, describe(*query.notes.nodes[node].aggregates[place])});
      for (const InputId& id : context.walk.inputs_of(refs))
        made.inputs.push_back(positions.at(id));
      std::ranges::sort(made.inputs);
    }
  }
  return found;
}

}  // namespace hw::questions

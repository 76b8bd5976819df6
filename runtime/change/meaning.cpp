#include "runtime/change/meaning.hpp"

#include "runtime/base/words.hpp"

namespace hw::change {
namespace {

// Every member of the plan's structs must be written here. The bindings list them all, so a new one
// does not build until it is.
class MeaningWriter {
 public:
  std::string take() { return {words_.output().data(), words_.output().size()}; }

  template <class... Parts>
  void operator()(const Parts&... parts) {
    (put(parts), ...);
  }

 private:
  template <class Number>
  requires std::is_arithmetic_v<Number> || std::is_enum_v<Number>
  void put(Number number) { words_(number); }
  void put(const std::string& text) { words_(text); }
  void put(const ExpressionPtr& expression) { words_(expression ? expression->meaning : 0); }

  template <class Part>
  void put(const std::optional<Part>& part) {
    put(part.has_value());
    if (part) put(*part);
  }
  template <class Part>
  void put(const std::vector<Part>& parts) {
    put(parts.size());
    for (const Part& part : parts) put(part);
  }

  void put(const SortKey& key) { (*this)(key.column, key.descends, key.nulls_first); }
  void put(const plan::TimeColumn& column) { (*this)(column.index, column.lag); }
  void put(const plan::Transform& transform) { (*this)(transform.filter, transform.columns); }
  void put(const plan::Ordering& order) {
    const auto& [time, keys, lead, waits, tie_breaks, moves] = order;
    (*this)(time, keys, lead, waits, tie_breaks, moves);
  }
  void put(const plan::Aggregate& aggregate) {
    const auto& [builtin, function, type, arguments, distinct, filter, order, fraction] = aggregate;
    (*this)(function ? function->name : std::string(builtin->names[0]), type, arguments, distinct,
            filter, order, fraction);
  }

  // The options that are left say how to read later rows, and when to stop waiting for them.
  void put(const plan::Table& table) {
    const auto& [lateness, max_future, max_jump, idle_timeout, options, generated] = table;
    (*this)(lateness, max_future, max_jump, generated);
  }
  void put(const plan::Table::Generated& generated) {
    (*this)(generated.column, generated.expression);
  }
  void put(const plan::Select&) {}
  void put(const plan::Union&) {}
  void put(const plan::Output&) {}
  void put(const plan::Exchange&) {}
  void put(const plan::Sort& sort) { put(sort.order); }
  void put(const plan::Unnest& unnest) {
    const auto& [array, carried, keeps_empty] = unnest;
    (*this)(array, carried, keeps_empty);
  }
  // Its shape is known by its description.
  void put(const plan::Window& window) {
    const auto& [shape, time, keys, aggregates, transform, resolution, overhang, by_row_time] =
        window;
    (*this)(time, keys, aggregates, resolution, overhang, by_row_time);
  }
  void put(const plan::Lag& lag) {
    const auto& [order, values, offset, skips_nulls, ttl] = lag;
    (*this)(order, values, offset, skips_nulls, ttl);
  }
  void put(const plan::Rank::Limit& limit) { (*this)(limit.function, limit.most); }
  void put(const plan::Rank& rank) {
    const auto& [order, functions, finds_peers, period, limit] = rank;
    (*this)(order, functions, finds_peers, period);
    // A rank does not count the rows past its limit. That matters only if its counts outlast a
    // window.
    if (!order.moves_to_window_end) put(limit);
  }
  void put(const plan::Frame& frame) {
    const auto& [order, is_range, start, end, aggregates, ttl] = frame;
    (*this)(order, is_range, start, end, aggregates, ttl);
  }
  void put(const plan::PatternStep& step) {
    (*this)(step.kind, step.target, step.other, step.unless);
  }
  void put(const plan::PatternVariable& variable) {
    (*this)(variable.flag, variable.condition, variable.terms);
  }
  void put(const plan::PatternTerm& term) {
    const auto& [kind, variable, column, offset, back] = term;
    (*this)(kind, variable, column, offset, back);
  }
  void put(const plan::Match::Aggregated& aggregated) {
    (*this)(aggregated.variable, aggregated.aggregate);
  }
  void put(const plan::Match& match) {
    const auto& [order, pattern, skip, skip_variable, lookback, ttl, terms, aggregates, transform] =
        match;
    const auto& [steps, variables, tested, within] = pattern;
    (*this)(order, steps, variables, tested, within, skip, skip_variable, lookback, ttl, terms,
            aggregates);
  }
  void put(const plan::AsofJoin& join) {
    const auto& [left, right_time, right_keys, after, ttl, keeps_unmatched, condition, transform] =
        join;
    (*this)(left, right_time, right_keys, after, ttl, keeps_unmatched, condition);
  }
  void put(const plan::Join::Bound& bound) {
    (*this)(bound.left, bound.right, bound.low, bound.high);
  }
  void put(const plan::Join& join) {
    const auto& [keeps_unmatched, is_anti, stops, left_keys, right_keys, bound, condition,
                 transform] = join;
    (*this)(keeps_unmatched, is_anti, stops, left_keys, right_keys, bound, condition);
  }

  WordWriter words_;
};

bool passes_all_on(const plan::Plan& plan, const plan::PlanNode& node) {
  if (std::holds_alternative<plan::Output>(node.operation)) return true;
  const auto* select = std::get_if<plan::Select>(&node.operation);
  if (select == nullptr || select->transform.filter ||
      node.types != plan.nodes[node.inputs[0]].types)
    return false;
  std::size_t place = 0;
  return std::ranges::all_of(select->transform.columns, [&](const ExpressionPtr& column) {
    return column->passed_column() == place++;
  });
}

}  // namespace

bool has_state(const plan::PlanNode& node) {
  using enum plan::OperatorTag;
  const plan::OperatorTag tag = plan::tag_of(node.operation);
  return tag != table && tag != select && tag != union_all && tag != unnest && tag != output;
}

std::string meaning_of_state(const sql::BoundQuery& query, std::size_t node) {
  const plan::PlanNode& own = query.plan.nodes[node];
  MeaningWriter write;
  write(plan::tag_of(own.operation));
  std::visit(write, own.operation);
  if (const auto& window = query.notes.nodes[node].window) write(window->description);
  if (!own.inputs.empty()) return write.take();
  // A table's columns are found in its input by their names.
  const Stream& table = query.plan.streams[own.stream];
  write(table.time_column);
  for (const Field& column : table.columns) write(column.name, column.type_text());
  return write.take();
}

std::string meaning_of_output(const sql::BoundQuery& query, std::size_t node) {
  const plan::PlanNode& own = query.plan.nodes[node];
  if (passes_all_on(query.plan, own)) return {};
  MeaningWriter write;
  write(own.makes_steps, own.types);
  std::visit(
      [&](const auto& operation) {
        if constexpr (requires { operation.transform; }) write(operation.transform);
        if constexpr (requires { operation.limit; }) write(operation.limit);
      },
      own.operation);
  return write.take();
}

}  // namespace hw::change

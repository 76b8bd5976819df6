// Planning MATCH_RECOGNIZE.

#include <algorithm>

#include "runtime/sql/aggregates.hpp"
#include "runtime/sql/grouping.hpp"
#include "runtime/sql/pattern_binder.hpp"
#include "runtime/sql/typing.hpp"

namespace hw::sql {
namespace {

using Skip = plan::Match::Skip;

class MatchPlanner {
 public:
  MatchPlanner(Catalog& catalog, const tree::TableRef& item)
      : catalog_(catalog),
        item_(item),
        written_(*item.match),
        from_(bind_item(catalog, *item.left)),
        rows_{from_.scope, catalog},
        program_(*written_.pattern, catalog.settings.dialect),
        tested_(rows_, program_),
        measured_(rows_, program_),
        match_time_(catalog.add_column("match time", Type::timestamp, item.location)) {
    refuse_ungrouped_windows(from_, nullptr);
    bind_order();
    bind_limits();
    bind_skip();
    bind_definitions();
    bind_measures();
  }

  Relation plan(std::uint32_t stream) {
    PlanBuilder& builder = catalog_.builder;
    RowLayout inputs;
    list_inputs(inputs);
    SelectBuilder input = plan_from_item(builder, stream, from_, {}, inputs.exprs());
    const Timing timing = input.timing_of(*order_[0]);
    require_time(timing, *order_[0], "a pattern's ORDER BY");
    input.project(inputs.exprs());
    std::vector<std::size_t> columns;
    for (const BoundExprPtr& expr : ordering_exprs()) columns.push_back(*inputs.find(*expr));
    plan_.order = ordering_of(timing, columns, keys_.size(), tie_breaks_);
    plan_.order.lead = 0;
    compile_pattern(inputs);

    SelectBuilder select{&builder, stream, 0,         compile_measures(inputs),      false,
                         true,     {},     timings(), input.lateness.after_waiting()};
    const std::string holding = describe_holding(timing, input.lateness);
    select.node = builder.add_node({std::move(plan_), {input.node}, {}, stream});
    builder.add_description(select.node, fmt::format("match a pattern by {}{}", describe(order_),
                                                     describe_keys(keys_)));
    builder.add_description(select.node, holding);
    return select.finish(columns_, names_);
  }

 private:
  void bind_order() {
    if (written_.order.empty() || written_.order[0].descends) {
      refuse(item_.location, "MATCH_RECOGNIZE needs ORDER BY a time column, ascending");
    }
    for (const tree::SortItem& item : written_.order) {
      if (!order_.empty()) tie_breaks_.push_back(sort_key_of(item, 0, catalog_.settings.dialect));
      order_.push_back(default_to_text(rows_.bind(*item.expr)));
      require_row_value(order_.back(), "ORDER BY");
    }
    for (const tree::Expr* key : written_.partition) {
      if (key->kind != tree::Expr::Kind::column)
        refuse(key->location, "a pattern is partitioned by columns; compute this in a view");
      keys_.push_back(rows_.bind(*key));
      columns_.push_back(keys_.back());
      names_.push_back({.name = key->names.back().text, .location = key->location});
    }
  }

  void bind_limits() {
    plan_.ttl = catalog_.settings.state_ttl;
    if (written_.within == nullptr) return;
    const BoundExprPtr length = rows_.bind(*written_.within);
    const Duration within = length->is_untyped || length->type == kInterval
                                ? cast(length, kInterval, length->location)->number
                                : 0;
    if (within <= 0 || within > kLongestDuration)
      refuse(length->location,
             "WITHIN takes a fixed length above zero, such as INTERVAL '10 minutes'");
    plan_.pattern.within = within;
    if (plan_.ttl) plan_.ttl = std::max(*plan_.ttl, within);
  }

  void bind_skip() {
    const tree::Names& words = written_.skip;
    const std::string_view first = !words.empty()     ? std::string_view(words[0].text)
                                   : rows_.is_flink() ? "next"
                                                      : "past";
    plan_.skip = first == "past"    ? Skip::past_last_row
                 : first == "next"  ? Skip::to_next_row
                 : first == "first" ? Skip::to_first
                                    : Skip::to_last;
    if (first == "first" || first == "last") plan_.skip_variable = program_.index_of(words[1]);
  }

  void bind_definitions() {
    flags_.resize(program_.variables.size());
    conditions_.resize(program_.variables.size());
    for (const tree::Target& definition : written_.definitions) {
      const std::uint32_t variable = program_.index_of(definition.name);
      if (flags_[variable] || conditions_[variable])
        refuse(definition.location, "{} is defined twice; join the conditions with AND",
               definition.name.text);
      flags_[variable] = tested_.bind_flag(*definition.expr, variable);
      if (!flags_[variable])
        conditions_[variable] = tested_.bind_condition(*definition.expr, variable);
    }
  }

  // The most by which a match's time can follow that of its last row, if that has a bound.
  std::optional<Duration> longest_delay() const {
    return is_fixed(*written_.pattern) ? 0 : plan_.pattern.within;
  }

  void bind_measures() {
    const auto rowtime = [&] {
      return longest_delay()
                 ? measured_.add_term({plan::PatternTerm::Kind::last}, order_[0], item_.location)
                 : match_time_;
    };
    for (const tree::Target& measure : written_.measures) {
      columns_.push_back(measured_.bind_measure(*measure.expr, rowtime));
      names_.push_back({.name = measure.name.text, .location = measure.location});
    }
    if (columns_.empty())
      refuse(item_.location, "a match has no columns; add MEASURES or PARTITION BY");
  }

  BoundExprs ordering_exprs() const {
    return BoundExprs{order_[0]} + keys_ + BoundExprs(order_.begin() + 1, order_.end());
  }

  void list_inputs(RowLayout& inputs) const {
    BoundExprs exprs = ordering_exprs() + flags_;
    for (const PatternBinder* binder : {&tested_, &measured_}) {
      for (const PatternBinder::Term& term : binder->terms) exprs.push_back(term.input);
    }
    for (const PatternBinder::Aggregated& each : measured_.aggregates)
      exprs = std::move(exprs) + each.aggregate->children;
    for (const BoundExprPtr& expr : exprs) {
      if (expr) inputs.find_or_append(expr);
    }
  }

  // Appends each term to `terms`, and its column to `layout`.
  void compile_terms(const PatternBinder& binder, const RowLayout& inputs,
                     std::vector<plan::PatternTerm>& terms, RowLayout& layout) {
    for (const auto& [column, term, input] : binder.terms) {
      terms.push_back(term);
      if (input) terms.back().column = inputs.find(*input);
      plan_.lookback = std::max(plan_.lookback, term.back);
      layout.append(column);
    }
  }

  void compile_pattern(const RowLayout& inputs) {
    plan::Pattern& pattern = plan_.pattern;
    pattern.steps = program_.steps;
    RowLayout layout;
    compile_terms(tested_, inputs, pattern.terms, layout);
    for (std::size_t i = 0; i < flags_.size(); ++i) {
      plan::PatternVariable& variable = pattern.variables.emplace_back();
      if (flags_[i]) variable.flag = inputs.find(*flags_[i]);
      if (!conditions_[i]) continue;
      variable.condition = catalog_.builder.compiler().compile(*conditions_[i], layout);
      for (const BoundExprPtr& column : find_distinct({conditions_[i]}, ExprKind::column))
        variable.terms.push_back(*layout.find(*column));
    }
  }

  // Returns the columns that the operator's transform reads.
  RowLayout compile_measures(const RowLayout& inputs) {
    RowLayout layout(keys_);
    compile_terms(measured_, inputs, plan_.terms, layout);
    for (const auto& [column, variable, aggregate] : measured_.aggregates) {
      std::vector<std::size_t> arguments;
      for (const BoundExprPtr& child : aggregate->children)
        arguments.push_back(*inputs.find(*child));
      plan_.aggregates.push_back({variable, make_aggregate(*aggregate, arguments)});
      layout.append(column);
    }
    layout.append(match_time_);
    return layout;
  }

  // The time of a row that every match has is a time column, if the match's own is near enough.
  Timings timings() const {
    Timings known{{match_time_, {}}};
    for (const auto& [column, term, input] : measured_.terms) {
      const std::string_view variable = term.variable ? program_.variables[*term.variable] : "";
      if (!same_expr(*input, *order_[0]) || term.offset > 0 || term.back > 0 ||
          !always_matches(*written_.pattern, variable))
        continue;
      const bool is_last_row = term.kind == plan::PatternTerm::Kind::last && !term.variable;
      const std::optional<Duration> delay = is_last_row ? longest_delay() : plan_.pattern.within;
      known.emplace_back(column, delay ? Timing{0, *delay}
                                       : Timing::none("a match without WITHIN may take any time; "
                                                      "add WITHIN, or use MATCH_ROWTIME()"));
    }
    return known;
  }

  std::string describe_holding(const Timing& timing, const Lateness& lateness) const {
    const std::optional<Duration>& within = plan_.pattern.within;
    const std::string delays = describe_delays(timing.lag(), lateness.wait_for(lateness), within);
    const std::string rows =
        within ? fmt::format("  holds a row for up to {}{}", format_duration(*within), delays)
               : fmt::format("  holds a row while a match may use it{}; after a key's last row, {}",
                             delays, describe_ttl(plan_.ttl));
    return plan_.lookback == 0
               ? rows
               : fmt::format("{}; keeps what PREV reads {}", rows, describe_ttl(plan_.ttl));
  }

  Catalog& catalog_;
  const tree::TableRef& item_;
  const tree::MatchRecognize& written_;
  const FromItem from_;
  const Binder rows_;
  const PatternProgram program_;
  PatternBinder tested_;
  PatternBinder measured_;
  const BoundExprPtr match_time_;

  BoundExprs order_;
  std::vector<SortKey> tie_breaks_;
  BoundExprs keys_;
  BoundExprs flags_;  // by variable, as the next; a variable has at most one of the two
  BoundExprs conditions_;
  BoundExprs columns_;
  std::vector<RelationColumn> names_;
  plan::Match plan_;
};

}  // namespace

Relation plan_match(Catalog& catalog, const tree::TableRef& item) {
  MatchPlanner planner(catalog, item);
  const std::string& alias = item.alias.name.text;
  const std::uint32_t stream = catalog.builder.add_stream(alias.empty() ? "matches" : alias,
                                                          StreamRole::subquery, item.location);
  Relation relation = planner.plan(stream);
  rename_columns(relation.columns, item.alias.columns, item.location);
  catalog.builder.complete_stream(stream, relation);
  return relation;
}

}  // namespace hw::sql

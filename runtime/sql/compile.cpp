#include "runtime/sql/compile.hpp"

#include <cmath>

#include "runtime/expr/make.hpp"
#include "runtime/sql/limits.hpp"

namespace hw::sql {
namespace {

bool is_limit(const Term& term) {
  return term.is_value() && !has_offsets(term.type) && term.type != Type::boolean &&
         std::isfinite(term.real);
}

std::optional<expr::Comparison> comparison_of(const Term& term, bool turned) {
  using enum expr::Comparison;
  if (term.is_call("=")) return equal;
  if (term.is_call("<>")) return unequal;
  if (term.is_call("<")) return turned ? greater : less;
  if (term.is_call("<=")) return turned ? at_least : at_most;
  return std::nullopt;
}

}  // namespace

ExpressionPtr Compiler::compile(const Term& term, const Layout& layout) {
  ExpressionPtr whole = build(term, layout);
  return term.can_fail && !layout.find(term) ? expr::null_on_failure(std::move(whole))
                                             : std::move(whole);
}

ExpressionPtr Compiler::compile_all_of(const Terms& conditions, const Layout& layout) {
  if (conditions.empty()) return nullptr;
  if (conditions.size() == 1) return compile(*conditions[0], layout);
  return compile(*make_term(Form::all_of, Type::boolean, conditions, conditions[0]->place), layout);
}

ExpressionPtr Compiler::build(const Term& term, const Layout& layout) {
  const Type type = stored_type(term.type);
  if (term.form == Form::constant) return expr::constant(type, term.value());
  if (const auto index = layout.find(term)) return expr::column(type, *index);
  if (++operations_ > kMaxOperations) {
    refuse(term.place, "the query has more than {} operations; use IN, or a lookup table",
           kMaxOperations);
  }
  switch (term.form) {
    case Form::builtin:
      return build_call(term, layout);
    case Form::user_call:
      return expr::call(term.function, build_all(term.parts, layout));
    case Form::all_of:
      return expr::all_of(build_all(term.parts, layout));
    case Form::any_of:
      return expr::any_of(build_all(term.parts, layout));
    case Form::coalesce:
      return expr::coalesce(type, build_all(term.parts, layout));
    case Form::choice:
      return expr::choose(type, build_all(term.parts, layout));
    case Form::greatest:
    case Form::least:
      return expr::extreme(type, term.form == Form::greatest, build_all(term.parts, layout));
    case Form::is_null:
      return expr::is_null(build_all(term.parts, layout));
    case Form::in_list: {
      std::vector<Value> list;
      for (const TermPtr& item : std::span(term.parts).subspan(1)) list.push_back(item->value());
      return expr::is_in(build_all({term.parts[0]}, layout), list);
    }
    case Form::edge:
      return build_edge(term, layout);
    default:
      // Only a window takes columns away.
      refuse(term.place,
             "{0} is not in GROUP BY; add it there, or use an aggregate such as max({0})",
             describe(term));
  }
}

std::vector<ExpressionPtr> Compiler::build_all(const Terms& terms, const Layout& layout) {
  expr::Parts parts;
  for (const TermPtr& term : terms) parts.push_back(build(*term, layout));
  return parts;
}

ExpressionPtr Compiler::build_call(const Term& term, const Layout& layout) {
  for (const int side : {1, 0}) {
    const auto comparison = comparison_of(term, side == 0);
    if (comparison && is_limit(*term.parts[side])) {
      return expr::compare(build_all({term.parts[1 - side]}, layout), *comparison,
                           term.parts[side]->value());
    }
  }
  return expr::call(*term.builtin, build_all(term.parts, layout));
}

ExpressionPtr Compiler::build_edge(const Term& term, const Layout& layout) {
  const WindowGrid* grid = term.windowing->tumbling();
  if (grid == nullptr) {
    refuse(term.place,
           "a HOP or SESSION has no {} until its rows are grouped; use it in the select list or "
           "HAVING, or group in a view and read that",
           term.text);
  }
  if (!layout.covers(term)) refuse(term.place, "{} is not in GROUP BY; add it there", term.text);
  // Neighbouring rows mostly share their window.
  auto edge_at = [grid = *grid, edge = static_cast<Edge>(term.number), start = Time(),
                  end = Time()](Time time) mutable {
    if (time < start || time >= end) {
      const std::int64_t window = grid.last_at(time);
      start = grid.start(window);
      end = grid.end(window);
    }
    return edge == Edge::start ? start : edge == Edge::end ? end : end - 1;
  };
  return expr::map_time(std::move(edge_at), build_all(term.parts, layout));
}

}  // namespace hw::sql

#include "runtime/sql/compile.hpp"

#include <cmath>

#include "runtime/base/words.hpp"
#include "runtime/expr/make.hpp"
#include "runtime/sql/interval_days.hpp"
#include "runtime/syntax/limits.hpp"

namespace hw::sql {
namespace {

// Whether expr::compare, the fast path for filters, can take this as its constant.
bool is_numeric_constant(const BoundExpr& bound) {
  return bound.is_value() && !has_offsets(stored_type(bound.type)) && bound.type != Type::boolean &&
         std::isfinite(bound.real);
}

std::optional<expr::Comparison> comparison_of(const BoundExpr& bound, bool is_mirrored) {
  using enum expr::Comparison;
  if (bound.is_call("=")) return equal;
  if (bound.is_call("<>")) return unequal;
  if (bound.is_call("<")) return is_mirrored ? greater : less;
  if (bound.is_call("<=")) return is_mirrored ? at_least : at_most;
  return std::nullopt;
}

void write_meaning(const BoundExpr& bound, const RowLayout& layout, WordWriter& out) {
  if (const auto index = layout.find(bound); index && bound.kind != ExprKind::constant)
    return out(ExprKind::column, *index);
  out(bound.kind, bound.type, bound.number, bound.real, bound.is_null, bound.text,
      bound.children.size());
  if (bound.window_spec) out(bound.window_spec->description, bound.window_spec->resolution);
  for (const BoundExprPtr& child : bound.children) write_meaning(*child, layout, out);
}

}  // namespace

ExpressionPtr ExprCompiler::compile(const BoundExpr& bound, const RowLayout& layout) {
  ExpressionPtr whole = build(bound, layout);
  if (bound.can_fail && !layout.find(bound)) whole = expr::null_on_failure(std::move(whole));
  WordWriter words;
  write_meaning(bound, layout, words);
  whole->meaning = checksum({words.output().data(), words.output().size()});
  return whole;
}

ExpressionPtr ExprCompiler::compile_all_of(const BoundExprs& conditions, const RowLayout& layout) {
  if (conditions.empty()) return nullptr;
  if (conditions.size() == 1) return compile(*conditions[0], layout);
  return compile(*make_expr(ExprKind::all_of, Type::boolean, conditions, conditions[0]->location),
                 layout);
}

ExpressionPtr ExprCompiler::build(const BoundExpr& bound, const RowLayout& layout) {
  const Type type = stored_type(bound.type);
  const bool is_constant = bound.kind == ExprKind::constant;
  if (const auto index = layout.find(bound); index && !is_constant)
    return expr::column(type, *index);
  if (!is_constant && ++operations_ > kMaxOperations) {
    refuse(bound.location, "the query has more than {} operations; use IN, or a lookup table",
           kMaxOperations);
  }
  switch (bound.kind) {
    case ExprKind::builtin:
      return build_call(bound, layout);
    case ExprKind::user_call:
      return expr::call(bound.function, build_all(bound.children, layout));
    case ExprKind::all_of:
      return expr::all_of(build_all(bound.children, layout));
    case ExprKind::any_of:
      return expr::any_of(build_all(bound.children, layout));
    case ExprKind::coalesce:
      return expr::coalesce(type, build_all(bound.children, layout));
    case ExprKind::case_when:
      return expr::case_when(type, build_all(bound.children, layout));
    case ExprKind::greatest:
    case ExprKind::least:
      return expr::greatest_or_least(type, bound.kind == ExprKind::greatest,
                                     build_all(bound.children, layout));
    case ExprKind::is_null:
      return expr::is_null(build_all(bound.children, layout));
    case ExprKind::in_list: {
      std::vector<Value> list;
      for (const BoundExprPtr& item : std::span(bound.children).subspan(1))
        list.push_back(item->value());
      return expr::is_in(build_all({bound.children[0]}, layout), list);
    }
    case ExprKind::window_column:
      return build_window_column(bound, layout);
    case ExprKind::try_or_null:
      return expr::try_or_null(build(*bound.children[0], layout));
    case ExprKind::row_time:
      return expr::row_time();
    case ExprKind::constant:
      return expr::constant(type, bound.value());
    case ExprKind::column:
    case ExprKind::aggregate:
    case ExprKind::window_function:
      // These are never computed here, so the layout lacks them. Only GROUP BY removes columns.
      refuse(bound.location,
             "{0} is not in GROUP BY; add it there, or use an aggregate such as max({0})",
             describe(bound));
  }
  __builtin_unreachable();
}

std::vector<ExpressionPtr> ExprCompiler::build_all(const BoundExprs& exprs,
                                                   const RowLayout& layout) {
  expr::Children children;
  for (const BoundExprPtr& bound : exprs) children.push_back(build(*bound, layout));
  return children;
}

ExpressionPtr ExprCompiler::build_call(const BoundExpr& bound, const RowLayout& layout) {
  if (bound.is_call(kRetype)) return build(*bound.children[0], layout);
  // Not done by the binder, so that what it adds cannot change which columns a plan carries.
  if (bound.is_call("extract")) {
    const BoundExprPtr exact = extract_with_days(bound.children, layout, bound.location);
    if (exact) return build(*exact, layout);
  }
  for (const int side : {1, 0}) {
    const auto comparison = comparison_of(bound, side == 0);
    if (comparison && is_numeric_constant(*bound.children[side])) {
      return expr::compare(build_all({bound.children[1 - side]}, layout), *comparison,
                           bound.children[side]->value());
    }
  }
  return expr::call(*bound.builtin, bound.type, build_all(bound.children, layout));
}

ExpressionPtr ExprCompiler::build_window_column(const BoundExpr& bound, const RowLayout& layout) {
  const WindowGrid* grid = bound.window_spec->tumbling();
  if (grid == nullptr) {
    refuse(bound.location,
           "a HOP or SESSION has no {} until its rows are grouped; use it in the select list or "
           "HAVING, or group in a view and read that",
           bound.text);
  }
  if (!layout.covers(bound))
    refuse(bound.location, "{} is not in GROUP BY; add it there", bound.text);
  // Remembers the last window, as consecutive rows usually lie in the same one.
  auto column_at = [grid = *grid, window_column = static_cast<WindowColumn>(bound.number),
                    resolution = bound.window_spec->resolution, start = Time(),
                    end = Time()](Time time) mutable {
    if (time < start || time >= end) {
      const std::int64_t window = grid.last_at(time);
      start = grid.start(window);
      end = grid.end(window);
    }
    switch (window_column) {
      case WindowColumn::start:
        return start;
      case WindowColumn::end:
        return end;
      case WindowColumn::time:
        return end - resolution;
    }
    __builtin_unreachable();
  };
  return expr::map_time(std::move(column_at), build_all(bound.children, layout));
}

}  // namespace hw::sql

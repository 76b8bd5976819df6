#include "runtime/sql/bound_expr.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

#include "runtime/syntax/limits.hpp"

namespace hw::sql {
namespace {

auto identity_of(const BoundExpr& expr) {
  return std::tuple(expr.hash, expr.kind, expr.type, std::string_view(expr.text), expr.number,
                    std::bit_cast<std::uint64_t>(expr.real), expr.is_null, expr.is_distinct,
                    expr.is_filtered, expr.window_spec.get());
}

void collect(const BoundExprs& exprs, ExprKind kind, RowLayout& found) {
  for (const BoundExprPtr& expr : exprs) {
    if (expr->kind == kind) {
      found.find_or_append(expr);
    } else if (expr->has(kind)) {
      collect(expr->children, kind, found);
    }
  }
}

}  // namespace

BoundExprPtr make_expr(BoundExpr expr) {
  const auto mix = [&](std::size_t more) { expr.hash = (expr.hash ^ more) * 0x100000001B3 + 1; };
  expr.hash = std::hash<std::string>()(expr.text);
  mix(static_cast<std::size_t>(expr.kind));
  mix(expr.number);
  mix(std::hash<double>()(expr.real));
  // A long constant is copied wherever it is used, so it counts for more.
  expr.size = 1 + expr.text.size() / 64;
  expr.kinds = 1U << static_cast<int>(expr.kind);
  expr.can_fail = expr.function != nullptr || (expr.builtin != nullptr && expr.builtin->can_fail);
  if (expr.kind == ExprKind::column) expr.least_column = expr.greatest_column = expr.number;
  for (const BoundExprPtr& part : expr.children) {
    mix(part->hash);
    expr.size += part->size;
    expr.kinds |= part->kinds;
    expr.can_fail |= part->can_fail;
    expr.least_column = std::min(expr.least_column, part->least_column);
    expr.greatest_column = std::max(expr.greatest_column, part->greatest_column);
  }
  if (expr.kind == ExprKind::try_or_null) expr.can_fail = false;
  expr.facts = derive_facts(expr);
  if (expr.size > kMaxExprNodes) {
    refuse(expr.location, "written out, this has more than {} terms; compute its parts in a view",
           kMaxExprNodes);
  }
  return std::make_shared<const BoundExpr>(std::move(expr));
}

BoundExprPtr make_expr(ExprKind kind, Type type, BoundExprs children, SqlLocation location) {
  return make_expr(
      {.kind = kind, .type = type, .location = location, .children = std::move(children)});
}

BoundExprPtr make_constant(Type type, const Value& value, SqlLocation location) {
  return make_expr({.type = type,
                    .location = location,
                    .text = std::string(value.bytes),
                    .number = value.integer,
                    .real = value.real,
                    .is_null = value.type == Type::null});
}

BoundExprPtr make_window_column(WindowColumn window_column,
                                const std::shared_ptr<const WindowSpec>& window_spec,
                                BoundExprPtr time) {
  constexpr const char* kNames[] = {"window_start", "window_end", "window_time"};
  return make_expr({.kind = ExprKind::window_column,
                    .type = Type::timestamp,
                    .location = window_spec->location,
                    .children = {std::move(time)},
                    .text = kNames[static_cast<int>(window_column)],
                    .number = static_cast<int>(window_column),
                    .window_spec = window_spec});
}

bool same_expr(const BoundExpr& a, const BoundExpr& b) {
  return &a == &b ||
         (identity_of(a) == identity_of(b) && a.order == b.order &&
          (!a.over || *a.over == *b.over) &&
          std::equal(
              a.children.begin(), a.children.end(), b.children.begin(), b.children.end(),
              [](const BoundExprPtr& x, const BoundExprPtr& y) { return same_expr(*x, *y); }));
}

BoundExprs find_distinct(const BoundExprs& exprs, ExprKind kind) {
  RowLayout found;
  collect(exprs, kind, found);
  return found.exprs();
}

void split_conjuncts(const BoundExprPtr& condition, BoundExprs& conjuncts) {
  if (condition->kind != ExprKind::all_of) return conjuncts.push_back(condition);
  for (const BoundExprPtr& part : condition->children) split_conjuncts(part, conjuncts);
}

RowLayout::RowLayout(const BoundExprs& exprs) {
  for (const BoundExprPtr& expr : exprs) append(expr);
}

std::optional<std::size_t> RowLayout::find(const BoundExpr& expr) const {
  for (auto [at, end] = indices_.equal_range(expr.hash); at != end; ++at) {
    if (same_expr(*exprs_[at->second], expr)) return at->second;
  }
  return std::nullopt;
}

void RowLayout::append(BoundExprPtr expr) {
  if (expr && !find(*expr)) indices_.emplace(expr->hash, exprs_.size());
  exprs_.push_back(std::move(expr));
}

std::size_t RowLayout::find_or_append(const BoundExprPtr& expr) {
  if (const auto index = find(*expr)) return *index;
  append(expr);
  return exprs_.size() - 1;
}

bool RowLayout::covers(const BoundExpr& expr) const {
  return find(expr) || (expr.kind != ExprKind::column &&
                        std::all_of(expr.children.begin(), expr.children.end(),
                                    [&](const BoundExprPtr& part) { return covers(*part); }));
}

RowLayout RowLayout::used_by(const BoundExprs& exprs) const {
  RowLayout used;
  add_used(exprs, used);
  return used;
}

void RowLayout::add_used(const BoundExprs& exprs, RowLayout& used) const {
  for (const BoundExprPtr& expr : exprs) {
    if (expr->kind != ExprKind::constant && find(*expr)) {
      used.find_or_append(expr);
    } else {
      add_used(expr->children, used);
    }
  }
}

}  // namespace hw::sql

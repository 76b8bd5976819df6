#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "runtime/expr/builtin.hpp"
#include "runtime/plan/plan.hpp"
#include "runtime/sql/refusal.hpp"
#include "runtime/sql/value_facts.hpp"

namespace hw::sql {

// One call of TUMBLE, HOP or SESSION in a FROM.
struct WindowSpec {
  std::variant<plan::Session, WindowGrid> shape;
  SqlLocation location = 0;
  std::string description;

  // The grid if each row lies in exactly one window, as for TUMBLE; otherwise null.
  const WindowGrid* tumbling() const {
    const auto* grid = std::get_if<WindowGrid>(&shape);
    return grid != nullptr && grid->size() == grid->slide() ? grid : nullptr;
  }
};

// window_start, window_end and window_time.
enum class WindowColumn { start, end, time };

// What a BoundExpr computes. The comments list its children. After adding a kind, the compiler
// names every switch that must handle it.
enum class ExprKind {
  column,
  constant,
  builtin,
  user_call,
  all_of,
  any_of,
  coalesce,
  case_when,  // condition, value, ..., then the value otherwise
  greatest,
  least,
  is_null,
  in_list,        // a value, then constants that are not NULL
  window_column,  // the time column that it is derived from
  aggregate,      // its arguments, then its filter if it has one
  lag,            // the value, the time column, then the keys
};

struct BoundExpr;
using BoundExprPtr = std::shared_ptr<const BoundExpr>;
using BoundExprs = std::vector<BoundExprPtr>;

// A node of an expression tree, with its names and types resolved. It is immutable, and refers to
// columns by an id that is unique in the query. ExprCompiler later turns ids into column indices.
struct BoundExpr {
  ExprKind kind = ExprKind::constant;
  Type type = Type::null;
  SqlLocation location = 0;
  BoundExprs children;
  std::string text;         // a column's or function's name, or a constant's bytes
  std::int64_t number = 0;  // a column's id, an integer constant or a WindowColumn
  double real = 0;
  bool is_null = false;     // of a constant
  bool is_untyped = false;  // a quoted constant, which becomes whatever type is wanted
  bool is_distinct = false;
  bool is_filtered = false;
  const Builtin* builtin = nullptr;
  const AggregateFunction* aggregate = nullptr;
  std::shared_ptr<const UserFunction> function;
  std::shared_ptr<const WindowSpec> window_spec;
  std::string_view time_zone;  // of a quoted constant: SET timezone's, in case it is a time

  // Summaries of the whole subtree, which make_expr fills in.
  std::size_t size = 1;  // in nodes
  std::size_t hash = 0;
  std::uint32_t kinds = 0;  // a bit for each ExprKind that occurs
  bool can_fail = false;    // it may reject a row, as a division by zero does
  std::int64_t least_column = std::numeric_limits<std::int64_t>::max();  // of the ids that it reads
  std::int64_t greatest_column = -1;
  ValueFacts facts;

  bool has(ExprKind wanted) const { return (kinds >> static_cast<int>(wanted) & 1) != 0; }
  bool is_call(std::string_view name) const { return kind == ExprKind::builtin && text == name; }
  bool is_aggregate(std::string_view name) const { return aggregate != nullptr && text == name; }
  bool is_value() const { return kind == ExprKind::constant && !is_null; }
  Value value() const { return is_null ? Value() : Value{stored_type(type), number, real, text}; }
};

// Fills in the summaries, and refuses a tree of more than kMaxExprNodes nodes.
BoundExprPtr make_expr(BoundExpr expr);
BoundExprPtr make_expr(ExprKind kind, Type type, BoundExprs children, SqlLocation location);
BoundExprPtr make_constant(Type type, const Value& value, SqlLocation location);
BoundExprPtr make_window_column(WindowColumn window_column,
                                const std::shared_ptr<const WindowSpec>& window_spec,
                                BoundExprPtr time);

// A copy of a node, after `change`. Its summaries are not computed again, so the change may
// override them, and must leave alone what they are computed from.
template <class Change>
BoundExprPtr amended(const BoundExprPtr& expr, Change change) {
  BoundExpr copy = *expr;
  change(copy);
  return std::make_shared<const BoundExpr>(std::move(copy));
}

// Whether two trees have the same structure, and so always have the same value.
bool same_expr(const BoundExpr& a, const BoundExpr& b);

// The outermost subexpressions of `kind`, in order of appearance, without repeats.
BoundExprs find_distinct(const BoundExprs& exprs, ExprKind kind);

// Appends the operands of a (possibly nested) AND, or else the condition itself.
void split_conjuncts(const BoundExprPtr& condition, BoundExprs& conjuncts);

inline BoundExprs operator+(BoundExprs exprs, const BoundExprs& more) {
  exprs.insert(exprs.end(), more.begin(), more.end());
  return exprs;
}

// Renders expressions as SQL for messages and plan descriptions. Long ones are abbreviated.
std::string describe(const BoundExpr& expr);
std::string describe(const BoundExprs& exprs, std::string_view separator = ", ");

// Says which expression each column of an operator's rows holds. An expression is compiled by
// looking its subexpressions up here, which is also how a select list finds the keys and aggregates
// of its GROUP BY.
class RowLayout {
 public:
  RowLayout() = default;
  explicit RowLayout(const BoundExprs& exprs);

  const BoundExprs& exprs() const { return exprs_; }
  std::optional<std::size_t> find(const BoundExpr& expr) const;

  void append(BoundExprPtr expr);  // null for a column that nothing may read
  std::size_t find_or_append(const BoundExprPtr& expr);

  // Whether `expr` can be computed from these columns alone.
  bool covers(const BoundExpr& expr) const;
  // The columns that `exprs` read.
  RowLayout used_by(const BoundExprs& exprs) const;

 private:
  void add_used(const BoundExprs& exprs, RowLayout& used) const;

  BoundExprs exprs_;
  std::unordered_multimap<std::size_t, std::size_t> indices_;  // column indices, by hash
};

}  // namespace hw::sql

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
#include "runtime/sql/value_facts.hpp"
#include "runtime/syntax/refusal.hpp"

namespace hw::sql {

// One call of TUMBLE, HOP, CUMULATE or SESSION.
struct WindowSpec {
  std::variant<plan::Session, WindowGrid> shape;
  SqlLocation location = 0;
  std::string description;
  Duration resolution = 1;  // these two as in plan::Window
  Duration overhang = 0;
  std::optional<std::vector<std::int64_t>> partition{};  // the column ids of a SESSION of Flink's

  // The grid if each row lies in exactly one window, as for TUMBLE; otherwise null.
  const WindowGrid* tumbling() const {
    const auto* grid = std::get_if<WindowGrid>(&shape);
    return grid != nullptr && grid->size() == grid->slide() ? grid : nullptr;
  }
};

// window_start, window_end and window_time.
enum class WindowColumn { start, end, time };

// The OVER of a window function.
struct OverClause {
  enum class Kind { lag, rank, frame };

  bool operator==(const OverClause&) const = default;

  Kind kind = Kind::lag;
  std::vector<SortKey> order{};  // only the directions
  std::size_t keys = 0;          // how many PARTITION BY has
  bool is_range = false;         // these three as in plan::Frame; `end` is also lag's offset
  std::optional<std::int64_t> start{};
  std::int64_t end = 0;
  bool skips_nulls = false;
  std::optional<Duration> ttl{};
};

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
  in_list,          // a value, then constants that are not NULL
  window_column,    // the time column that it is derived from
  aggregate,        // its arguments, then its filter if it has one
  window_function,  // the same, then what it is ordered by, then its keys
  try_or_null,
  row_time,  // of the rows of the node `number`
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
  double real = 0;          // a constant, or the fraction of a percentile
  bool is_null = false;     // of a constant
  bool is_untyped = false;  // a quoted constant, which becomes whatever type is wanted
  bool is_distinct = false;
  bool is_filtered = false;
  const Builtin* builtin = nullptr;
  const AggregateFunction* aggregate = nullptr;
  std::shared_ptr<const UserFunction> function;
  std::shared_ptr<const WindowSpec> window_spec;
  std::string_view time_zone;       // of a quoted constant: SET timezone's, in case it is a time
  std::string_view written_digits;  // of a number with a fraction, in case it meets a DECIMAL
  std::vector<SortKey> order;       // of an aggregate
  std::shared_ptr<const OverClause> over;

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
  // Of a call: its children, without those of its OVER.
  BoundExprs arguments() const {
    return {children.begin(),
            children.end() -
                (over ? std::ssize(over->order) + static_cast<std::ptrdiff_t>(over->keys) : 0)};
  }
  Value value() const { return is_null ? Value() : Value{stored_type(type), number, real, text}; }
};

// The name of a call that changes only the SQL type of its argument.
inline constexpr std::string_view kRetype = "retype";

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

inline BoundExprPtr moved_to(const BoundExprPtr& expr, SqlLocation location) {
  return amended(expr, [&](BoundExpr& copy) { copy.location = location; });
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

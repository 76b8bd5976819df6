#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "runtime/base/time.hpp"
#include "runtime/columns/stream.hpp"
#include "runtime/expr/expression.hpp"
#include "runtime/expr/function.hpp"
#include "runtime/plan/aggregate_function.hpp"
#include "runtime/plan/window_grid.hpp"

// The physical plan, which the SQL planner builds and the operators run. Besides its columns, every
// row has a time. Every node has a watermark: no row that it emits later has an earlier time.
namespace hw::plan {

// A column that drives a window, join or lag. It is never NULL, and is at most `lag` before its
// row's time, so its watermark is the input's watermark minus `lag`.
struct TimeColumn {
  std::size_t index = 0;
  Duration lag = 0;  // 0 or more
};

// Identifies a kind of operator in checkpoints. Never change or reuse a number.
enum class OperatorTag {
  table = 0,
  select = 1,
  union_all = 2,
  window = 3,
  lag = 4,
  join = 5,
  output = 6,
  exchange = 7,
};

// A filter, which may be null, followed by a projection.
struct Transform {
  ExpressionPtr filter;
  std::vector<ExpressionPtr> columns;
};

// Where rows enter. It has no inputs, and the columns of its stream.
struct Table {
  static constexpr OperatorTag kTag = OperatorTag::table;

  Duration lateness = 0;
  std::optional<Duration> max_future;
  std::optional<Duration> max_jump;
  std::optional<Duration> idle_timeout;
  std::map<std::string, std::string, std::less<>> options;  // all of them, defaults included
};

// Filters and projects one input.
struct Select {
  static constexpr OperatorTag kTag = OperatorTag::select;

  Transform transform;
};

// UNION ALL of any number of inputs, which have the same types.
struct Union {
  static constexpr OperatorTag kTag = OperatorTag::union_all;
};

// One call of an aggregate in a window. Exactly one of `builtin` and `function` is set.
struct Aggregate {
  const AggregateFunction* builtin = nullptr;
  std::shared_ptr<const UserFunction> function;
  Type type = Type::bigint;
  std::vector<std::size_t> arguments;  // input columns
  bool distinct = false;
  std::optional<std::size_t> filter;  // a boolean input column
};

struct Session {
  Duration gap = 0;
};

// Emits a row for each window and key, at the time window_time. The columns that `transform` reads
// are the keys, the aggregates, window_start, window_end and window_time.
struct Window {
  static constexpr OperatorTag kTag = OperatorTag::window;

  std::variant<Session, WindowGrid> shape;
  TimeColumn time;
  std::vector<std::size_t> keys;
  std::vector<Aggregate> aggregates;
  Transform transform;
};

// Emits the input's columns, followed by the `values` columns of the previous row with the same
// keys, or by NULLs if there is none.
struct Lag {
  static constexpr OperatorTag kTag = OperatorTag::lag;

  TimeColumn time;
  std::vector<std::size_t> keys;
  std::vector<std::size_t> values;
  Duration lead = 0;  // the time column is at most `lead` + 1 µs after its row's time
};

// Joins two inputs. `condition` and `transform` read the left columns followed by the right ones.
struct Join {
  static constexpr OperatorTag kTag = OperatorTag::join;

  // Rows can pair only if low <= right - left <= high.
  struct Bound {
    TimeColumn left;
    TimeColumn right;
    Duration low = 0;
    Duration high = 0;
  };

  bool keeps_unmatched = false;  // a left join
  bool is_anti = false;          // a left join whose WHERE discards every matched pair
  std::vector<std::size_t> left_keys;
  std::vector<std::size_t> right_keys;  // of the same types; there may be none
  std::optional<Bound> bound;           // absent if a side comes from lookup tables alone
  ExpressionPtr condition;              // the rest of ON, if any
  Transform transform;                  // WHERE, and the columns
};

// Numbers its input's rows, and delivers them as the results of its stream.
struct Output {
  static constexpr OperatorTag kTag = OperatorTag::output;
};

// Sends each row to the worker chosen by a hash of its keys, or to every worker. Only
// cut_into_stages adds these.
struct Exchange {
  static constexpr OperatorTag kTag = OperatorTag::exchange;

  std::vector<std::size_t> keys{};  // with none, to worker 0
  bool is_broadcast = false;

  bool operator==(const Exchange&) const = default;
};

// Every kind of operator, in any order. Code that depends on the kind uses std::visit, so that a
// new one does not build until it is handled everywhere.
using Operation = std::variant<Table, Select, Union, Window, Lag, Join, Output, Exchange>;

inline OperatorTag tag_of(const Operation& operation) {
  return std::visit([](const auto& known) { return known.kTag; }, operation);
}

struct PlanNode {
  Operation operation;
  std::vector<std::size_t> inputs;  // earlier nodes; one may be named twice
  std::vector<Type> types;          // of the columns that it gives
  std::uint32_t stream = 0;         // the table or view that it belongs to
  // Whether explanations show this node's rows as steps. That is so for a window or join whose
  // columns are exactly its stream's. Others, such as the first of two joins in one SELECT, only
  // connect a row to its parents.
  bool makes_steps = false;
};

struct Plan {
  std::vector<Stream> streams;        // tables, views, and named or nameless subqueries
  std::vector<PlanNode> nodes;        // a stream's rows are those of its last node
  std::string description;            // what `headwater check` prints
  std::vector<std::string> warnings;  // about SQL that runs, but may not mean what it says
};

}  // namespace hw::plan

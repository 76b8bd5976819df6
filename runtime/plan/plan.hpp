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
#include "runtime/plan/pattern.hpp"
#include "runtime/plan/window_grid.hpp"

// The physical plan, which the SQL planner builds and the operators run. Besides its columns, every
// row has a time. Every node has a watermark: no row that it emits later has an earlier time.
namespace hw::plan {

// A column that drives a window, join or lag. It is never NULL, and is at most `lag` before its
// row's time, so its watermark is the input's watermark minus `lag`.
struct TimeColumn {
  std::size_t index = 0;
  Duration lag = 0;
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
  rank = 8,
  frame = 9,
  sort = 10,
  asof_join = 11,
  match = 12,
  unnest = 13,
};

// A filter, which may be null, followed by a projection.
struct Transform {
  ExpressionPtr filter;
  std::vector<ExpressionPtr> columns;
};

// Where rows enter. It has no inputs, and the columns of its stream.
struct Table {
  static constexpr OperatorTag kTag = OperatorTag::table;

  struct Generated {
    std::size_t column;
    ExpressionPtr expression;  // reads the given columns, and those that were generated before it
  };

  Duration lateness = 0;
  std::optional<Duration> max_future;
  std::optional<Duration> max_jump;
  std::optional<Duration> idle_timeout;
  std::map<std::string, std::string, std::less<>> options;  // all of them, defaults included
  std::vector<Generated> generated{};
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

// One call of an aggregate. Exactly one of `builtin` and `function` is set.
struct Aggregate {
  // Whether it keeps all of a group's values, rather than a state of a fixed size.
  bool is_holistic() const {
    return builtin == nullptr || builtin->holistic != nullptr || distinct;
  }

  const AggregateFunction* builtin = nullptr;
  std::shared_ptr<const UserFunction> function;
  Type type = Type::bigint;
  std::vector<std::size_t> arguments;  // input columns
  bool distinct = false;
  std::optional<std::size_t> filter;  // a boolean input column
  std::vector<SortKey> order{};       // its columns are places in `arguments`
  double fraction = 0;                // of a percentile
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
  Duration resolution = 1;          // window_time is this long before window_end
  Duration overhang = 0;            // the shape's windows end this long after window_end
  bool orders_by_row_time = false;  // for `first` and the like, in place of `time`
};

// How an operator takes its rows: key by key, in order of a time column, and then of `tie_breaks`
// and of arrival. To order the rows of each window, the time column is a window column.
struct Ordering {
  TimeColumn time;
  std::vector<std::size_t> keys;
  Duration lead = 0;            // its watermark is this far behind that of the time column
  bool waits_for_ties = false;  // until all rows of a time have come; needed for `tie_breaks`
  std::vector<SortKey> tie_breaks{};
  bool moves_to_window_end = false;  // a row gets the time `time.lag` after its time column
};

// Emits the input's columns, followed by the `values` columns of the row `offset` rows earlier with
// the same keys, or by NULLs if there is none.
struct Lag {
  static constexpr OperatorTag kTag = OperatorTag::lag;

  Ordering order;
  std::vector<std::size_t> values;
  std::uint32_t offset = 1;
  bool skips_nulls = false;       // of its one value
  std::optional<Duration> ttl{};  // a key starts afresh after so long without a row
};

// Emits the input's columns, followed by a number for each of `functions`.
struct Rank {
  static constexpr OperatorTag kTag = OperatorTag::rank;

  enum class Function { row_number, rank, dense_rank };
  // Drops the rows that a filter after it would drop, which saves copying them.
  struct Limit {
    Function function;
    std::int64_t most;
  };

  Ordering order;
  std::vector<Function> functions;
  bool finds_peers = false;          // row_number alone does not need to
  std::optional<Duration> period{};  // a key starts afresh so long after its first row
  std::optional<Limit> limit{};
};

// Emits the input's columns, followed by aggregates over each row's frame. The frame reaches from
// `start` to `end` before the row, in rows or for a range in microseconds.
struct Frame {
  static constexpr OperatorTag kTag = OperatorTag::frame;

  Ordering order;
  bool is_range = false;
  std::optional<std::int64_t> start;  // absent for UNBOUNDED PRECEDING
  std::int64_t end = 0;
  std::vector<Aggregate> aggregates;  // holistic ones last
  std::optional<Duration> ttl{};      // as for Lag; a range with a start has none
};

// Passes its input on in order.
struct Sort {
  static constexpr OperatorTag kTag = OperatorTag::sort;

  Ordering order;
};

// Emits a row for each match of a pattern. The columns that `transform` reads are the keys, the
// `terms`, the `aggregates` and the time of the match.
struct Match {
  static constexpr OperatorTag kTag = OperatorTag::match;

  // Where the search goes on after a match. The last two go to a row of `skip_variable`.
  enum class Skip { past_last_row, to_next_row, to_first, to_last };
  struct Aggregated {
    std::optional<std::uint32_t> variable;  // whose rows it takes; all of them if absent
    Aggregate aggregate;
  };

  Ordering order;
  Pattern pattern;
  Skip skip = Skip::past_last_row;
  std::uint32_t skip_variable = 0;
  std::uint32_t lookback = 0;     // the most rows that a PREV goes back
  std::optional<Duration> ttl{};  // as for Lag
  std::vector<PatternTerm> terms{};
  std::vector<Aggregated> aggregates{};
  Transform transform{};
};

// Emits a row for each element of a JSON array: the `carried` columns, the element as JSON, and its
// place from 1.
struct Unnest {
  static constexpr OperatorTag kTag = OperatorTag::unnest;

  std::size_t array = 0;
  std::vector<std::size_t> carried;
  bool keeps_empty = false;  // an array with no element then gives one row, with NULLs
};

// Joins each left row with the latest right row of its key. Its rows have the left row's time.
// `condition` and `transform` read the left columns followed by the right ones.
struct AsofJoin {
  static constexpr OperatorTag kTag = OperatorTag::asof_join;

  Ordering left;
  TimeColumn right_time;
  std::vector<std::size_t> right_keys;
  Duration takes_effect_after = 0;  // 1 µs if the right row must be strictly earlier
  std::optional<Duration> ttl{};    // the most by which it may be
  bool keeps_unmatched = false;
  ExpressionPtr condition{};  // tested on the row that was found
  Transform transform{};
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
  // A left row pairs only with its earliest partner. The right rows must come in order of time.
  bool stops_at_first = false;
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
using Operation = std::variant<Table, Select, Union, Window, Lag, Rank, Frame, Sort, Match, Unnest,
                               Join, AsofJoin, Output, Exchange>;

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

// Whether a node's rows come from lookup tables alone. A join has any stream on its left.
inline bool is_of_lookups(const Plan& plan, std::size_t node) {
  while (!plan.nodes[node].inputs.empty()) node = plan.nodes[node].inputs[0];
  return plan.streams[plan.nodes[node].stream].time_column < 0;
}

}  // namespace hw::plan

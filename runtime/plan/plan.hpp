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
#include "runtime/plan/window_grid.hpp"

// What the planner hands to the operators. Besides its columns, every row has a time, and every
// node a watermark, below which no later row's time lies.
namespace hw::plan {

// A column that drives a window or join. It is never NULL, and never more than `lag` before its
// row's time, so its own watermark is the input's less `lag`.
struct TimeColumn {
  std::size_t index = 0;
  Duration lag = 0;  // 0 or more
};

// Keeps the rows that pass the filter, if there is one, and makes new columns of them.
struct Transform {
  ExpressionPtr filter;
  std::vector<ExpressionPtr> columns;
};

// No inputs. Its columns are its stream's.
struct Table {
  Duration lateness = 0;
  std::optional<Duration> max_future;
  std::optional<Duration> idle_timeout;
  std::map<std::string, std::string, std::less<>> options;  // all of them, defaults included
};

struct Select {
  Transform transform;
};

// Any number of inputs, with the same types.
struct Union {};

// Built-in aggregates skip NULL arguments.
struct Aggregate {
  enum class Kind {
    count,  // with no argument, of rows
    sum,    // BIGINT or DOUBLE PRECISION
    avg,    // this and the next four take either, and give DOUBLE PRECISION
    stddev_samp,
    stddev_pop,
    var_samp,
    var_pop,
    min,  // any type; on booleans, min and max are bool_and and bool_or
    max,
    first,  // any type; by the window's time column, and then by arrival
    last,
    user,
  };

  Kind kind = Kind::count;
  Type type = Type::bigint;
  std::vector<std::size_t> arguments;  // input columns
  bool distinct = false;
  std::optional<std::size_t> filter;  // a boolean input column
  std::shared_ptr<const UserFunction> function;
};

struct Session {
  Duration gap = 0;
};

// A row for each window and key, at the time window_time. `transform` reads the keys, then the
// aggregates, then window_start, window_end and window_time.
struct Window {
  std::variant<Session, WindowGrid> shape;
  TimeColumn time;
  std::vector<std::size_t> keys;
  std::vector<Aggregate> aggregates;
  Transform transform;
};

// Gives the input's columns, then `values` of the previous row with the same keys, or NULLs.
struct Lag {
  TimeColumn time;
  std::vector<std::size_t> keys;
  std::vector<std::size_t> values;
  Duration lead = 0;  // how much more than 1 µs the time column can be after its row's time
};

// Two inputs. `condition` and `transform` read the left columns, then the right ones.
struct Join {
  // Rows can pair only if low <= right - left <= high.
  struct Bound {
    TimeColumn left;
    TimeColumn right;
    Duration low = 0;
    Duration high = 0;
  };

  bool keeps_unmatched = false;  // a left join
  std::vector<std::size_t> left_keys;
  std::vector<std::size_t> right_keys;  // of the same types; there may be none
  std::optional<Bound> bound;           // absent if a side comes from lookup tables alone
  ExpressionPtr condition;              // the rest of ON, if any
  Transform transform;                  // WHERE, and the columns
};

// Its input's rows are the results of its stream.
struct Output {};

// Moves each row to the worker that a hash of its keys names, or to all. Only a plan that was cut
// into stages has any.
struct Exchange {
  std::vector<std::size_t> keys{};  // with none, to worker 0
  bool is_broadcast = false;

  bool operator==(const Exchange&) const = default;
};

struct Node {
  std::variant<Table, Select, Union, Window, Lag, Join, Output, Exchange> operation;
  std::vector<std::size_t> inputs;  // earlier nodes; one may be named twice
  std::vector<Type> types;          // of the columns that it gives
  std::uint32_t stream = 0;         // the table or view that it belongs to
  // For a window or join whose columns are exactly its stream's: explanations show its rows as
  // steps. The others, such as the first of two joins in one SELECT, only pass parents on.
  bool makes_steps = false;
};

struct Plan {
  std::vector<Stream> streams;  // tables, views, and named or nameless subqueries
  std::vector<Node> nodes;      // a stream's rows are those of its last node
  std::string description;      // for people
};

}  // namespace hw::plan

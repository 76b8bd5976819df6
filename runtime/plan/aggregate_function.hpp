#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/base/time.hpp"
#include "runtime/columns/order.hpp"

namespace hw {

namespace engine {
class Accumulator;
}

// All the rows of one group, for an aggregate that needs them at once.
struct GroupRows {
  Views arguments;
  const Time* times;
  std::span<std::uint32_t> rows;   // in order of arrival; they may be rearranged
  std::span<const SortKey> order;  // of the arguments
  double fraction;                 // of a percentile
};

// A built-in aggregate: its names, its typing, and how it is computed. All of them skip NULLs.
// runtime/aggregates/builtin_aggregates.cpp lists them.
struct AggregateFunction {
  // What an argument may be. The binder coerces it, or refuses the query.
  enum class Parameter {
    any,
    boolean,
    text,
    number,              // BIGINT or DOUBLE PRECISION
    number_or_interval,  // an INTERVAL arrives as a BIGINT
    summand,             // those, or a DECIMAL
  };

  std::vector<std::string_view> names;
  std::vector<Parameter> parameters;
  std::optional<Type> result;  // if absent, the type of the first argument
  std::unique_ptr<engine::Accumulator> (*make_accumulator)(std::span<const Type> arguments);
  bool allows_distinct = true;
  bool allows_star = false;  // as count(*) does, which then has no arguments
  // In place of `make_accumulator`. It appends one value, and returns why that is NULL if it
  // failed.
  const char* (*holistic)(const GroupRows& group, Column& into) = nullptr;
};

}  // namespace hw

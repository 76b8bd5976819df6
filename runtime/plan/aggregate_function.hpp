#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/columns/value.hpp"

namespace hw {

namespace engine {
class Accumulator;
}

// A built-in aggregate: its names, its typing, and how it is computed. All of them skip NULLs.
// runtime/aggregates/builtin_aggregates.cpp lists them.
struct AggregateFunction {
  // What an argument may be. The binder coerces it, or refuses the query.
  enum class Parameter {
    any,
    boolean,
    number,              // BIGINT or DOUBLE PRECISION
    number_or_interval,  // an INTERVAL arrives as a BIGINT
  };

  std::vector<std::string_view> names;
  std::vector<Parameter> parameters;
  std::optional<Type> result;  // if absent, the type of the first argument
  std::unique_ptr<engine::Accumulator> (*make_accumulator)(std::span<const Type> arguments);
  bool allows_distinct = true;
  bool allows_star = false;  // as count(*) does, which then has no arguments
};

}  // namespace hw

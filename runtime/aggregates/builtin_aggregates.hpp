#pragma once

#include <span>
#include <string_view>

#include "runtime/plan/aggregate_function.hpp"

namespace hw {

std::span<const AggregateFunction> builtin_aggregates();

// Null if no built-in aggregate has that name.
const AggregateFunction* find_aggregate(std::string_view name);

}  // namespace hw

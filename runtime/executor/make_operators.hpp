#pragma once

#include "runtime/operators/operator.hpp"

namespace hw::engine {

// An operator for each node of the plan, in the same order and connected to its inputs.
std::vector<std::unique_ptr<Operator>> make_operators(plan::Plan& plan, Context& context);

}  // namespace hw::engine

#pragma once

#include <functional>
#include <string_view>

#include "runtime/syntax/dialect.hpp"
#include "runtime/syntax/tree.hpp"

namespace hw::sql {

// Throws a Refusal for text that is not in the dialect's grammar, or is past a limit.
tree::Script parse(std::string_view sql, Dialect dialect);

// Runs `work` on a temporary thread with a stack of known size, so that the limit on nesting holds
// whatever stack the caller has. Exceptions are rethrown here.
void run_on_own_stack(const std::function<void()>& work);

}  // namespace hw::sql

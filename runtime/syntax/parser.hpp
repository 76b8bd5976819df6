#pragma once

#include <functional>
#include <string_view>

#include "runtime/syntax/dialect.hpp"
#include "runtime/syntax/tree.hpp"

namespace hw::sql {

// Throws a Refusal for text that is not in the dialect's grammar, or is past a limit.
tree::Script parse(std::string_view sql, Dialect dialect);

// The same for text that must be one expression. The script has a SELECT of just that.
tree::Script parse_expression(std::string_view text, Dialect dialect);

// Runs `work` on a temporary thread with a stack of known size, so that the limit on nesting holds
// whatever stack the caller has. Exceptions are rethrown here, and a Refusal as Code::invalid_sql
// that points into `text`.
void read_sql(std::string_view text, const std::function<void()>& work);

}  // namespace hw::sql

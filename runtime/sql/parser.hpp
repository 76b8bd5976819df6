#pragma once

#include <functional>
#include <string_view>

#include "runtime/sql/parse_tree.hpp"
#include "runtime/sql/tokens.hpp"

namespace hw::sql {

struct Statement {
  const ParseNode* node;
  SqlLocation location;
};

// Parses `sql` and passes its statements to `use`. Both run on a temporary thread with a stack of
// known size, so that the limit on nesting holds whatever stack the caller has. Exceptions are
// rethrown here.
void with_statements(std::string_view sql,
                     const std::function<void(const std::vector<Statement>&)>& use);

}  // namespace hw::sql

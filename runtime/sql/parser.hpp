#pragma once

#include <functional>
#include <string_view>

#include "runtime/sql/tokens.hpp"
#include "runtime/sql/tree.hpp"

namespace hw::sql {

struct Statement {
  const Node* node;
  Place place;
};

// Parses `sql` and hands its statements to `use`. Both run on a thread that has a stack of known
// size and ends before this returns. What either throws is thrown here.
void with_statements(std::string_view sql,
                     const std::function<void(const std::vector<Statement>&)>& use);

}  // namespace hw::sql

#pragma once

#include "runtime/sql/term.hpp"

namespace hw::sql {

// Makes the expressions of one query, up to kMaxOperations in all.
class Compiler {
 public:
  // Refuses a term that needs a column which `layout` lacks.
  ExpressionPtr compile(const Term& term, const Layout& layout);
  // Null if there are no conditions.
  ExpressionPtr compile_all_of(const Terms& conditions, const Layout& layout);

 private:
  ExpressionPtr build(const Term& term, const Layout& layout);
  std::vector<ExpressionPtr> build_all(const Terms& terms, const Layout& layout);
  ExpressionPtr build_call(const Term& term, const Layout& layout);
  ExpressionPtr build_edge(const Term& term, const Layout& layout);

  std::size_t operations_ = 0;
};

}  // namespace hw::sql

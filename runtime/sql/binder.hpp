#pragma once

#include <string>
#include <vector>

#include "runtime/sql/term.hpp"
#include "runtime/sql/tree.hpp"

namespace hw::sql {

// A column that a FROM offers.
struct Name {
  std::string qualifier;
  std::string column;
  TermPtr term;
  bool needs_qualifier = false;  // USING has put a merged column in its place
};
using Scope = std::vector<Name>;

// Turns parsed expressions into terms.
struct Binder {
  const Scope& scope;
  const UserFunctions& functions;
  Nodes windows{};  // from a WINDOW clause

  TermPtr bind(const Node& node) const;
  Terms bind_all(Nodes nodes) const;

  // Null if there is no such column. `qualifier` may be empty.
  TermPtr find_column(std::string_view qualifier, std::string_view column, Place place) const;
  TermPtr bind_column(std::string_view qualifier, std::string_view column, Place place) const;
  void check_qualifier(std::string_view qualifier, Place place) const;
};

TermPtr bind_operator(const Binder& binder, const PgQuery__AExpr& operation);
TermPtr bind_call(const Binder& binder, const PgQuery__FuncCall& call);

// Takes =, <>, <, <=, > or >=.
TermPtr compare(std::string_view comparison, const TermPtr& left, const TermPtr& right,
                Place place);

// Refuses an aggregate or a lag inside `clause`.
void forbid(Form form, const TermPtr& term, std::string_view clause);

}  // namespace hw::sql

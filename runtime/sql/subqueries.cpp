// EXISTS, NOT EXISTS and IN (SELECT ...), which are joins.

#include <algorithm>

#include "runtime/sql/from_item.hpp"
#include "runtime/sql/lint.hpp"
#include "runtime/syntax/limits.hpp"

namespace hw::sql {
namespace {

using Kind = tree::Expr::Kind;

void split_at_and(const tree::Expr& condition, tree::Exprs& parts) {
  if (condition.kind != Kind::all_of) return parts.push_back(&condition);
  for (const tree::Expr* part : condition.operands) split_at_and(*part, parts);
}

const tree::Expr* without_not(const tree::Expr* test) {
  return test->kind == Kind::negation ? test->operands[0] : test;
}

bool tests_subquery(const tree::Expr* test) {
  return without_not(test)->kind == Kind::exists || without_not(test)->kind == Kind::in_query;
}

// Only a query that does no more than filter rows may read the columns of the one around it.
bool only_filters(const tree::Query& query) {
  const tree::Select* select = query.select;
  return select != nullptr && query.with.empty() && !select->from.empty() &&
         select->group_by.empty() && select->having == nullptr && select->qualify == nullptr;
}

// The subquery's rows, the conditions that pair them with the outer ones, and its select list.
struct Subquery {
  FromItem from;
  BoundExprs conditions{};
  BoundExprs columns{};
};

Subquery bind_subquery(Catalog& catalog, const tree::Expr& test, const Scope& outer) {
  if (!only_filters(*test.query)) {
    FromItem from = bind_item(
        catalog,
        {.kind = tree::TableRef::Kind::subquery, .location = test.location, .query = test.query});
    BoundExprs columns = from.columns;
    return {std::move(from), {}, std::move(columns)};
  }
  const tree::Select& select = *test.query->select;
  Subquery bound{bind_from(catalog, select.from)};
  bound.conditions = bind_where(catalog, bound.from, select.where, &outer);
  const Binder binder{bound.from.scope, catalog, {}, &outer};
  for (const tree::Target& target : select.targets) {
    if (target.expr->kind == Kind::star) {
      for (const ScopeColumn& name : bound.from.scope) bound.columns.push_back(name.expr);
      continue;
    }
    bound.columns.push_back(binder.bind(*target.expr));
    require_row_value(bound.columns.back(), "a subquery that is tested");
  }
  return bound;
}

FromItem join_subquery(Catalog& catalog, FromItem from, const tree::Expr& written) {
  const tree::Expr& test = *without_not(&written);
  const bool is_negated = &test != &written;
  if (is_negated && test.kind == Kind::in_query) {
    refuse(test.location,
           "NOT IN (SELECT ...) is not supported, as one NULL in it would reject every row; write "
           "NOT EXISTS (SELECT 1 FROM b WHERE b.key = a.key)");
  }
  Subquery subquery = bind_subquery(catalog, test, from.scope);
  if (test.kind == Kind::in_query) {
    if (subquery.columns.size() != 1) refuse(test.location, "the SELECT of an IN needs one column");
    const BoundExprPtr value = Binder{from.scope, catalog}.bind(*test.operands[0]);
    require_row_value(value, "WHERE");
    subquery.conditions.push_back(compare("=", value, subquery.columns[0], test.location));
  }
  FromItem join =
      pair_up(catalog, FromItem::Kind::exists, std::move(from), std::move(subquery.from));
  join.location = test.location;
  join.scope = std::exchange(join.left->scope, {});
  join.keeps_unmatched = is_negated;
  join.on = std::move(subquery.conditions);
  return join;
}

}  // namespace

BoundExprs bind_where(Catalog& catalog, FromItem& from, const tree::Expr* where,
                      const Scope* outer) {
  tree::Exprs parts;
  if (where != nullptr) split_at_and(*where, parts);
  const auto tests = static_cast<std::size_t>(std::ranges::count_if(parts, tests_subquery));
  if (tests == 0) return bind_conjuncts({from.scope, catalog, {}, outer}, where, "WHERE");
  if (tests > kMaxDepth) refuse(where->location, "a WHERE may test up to {} subqueries", kMaxDepth);
  BoundExprs conjuncts;
  for (const tree::Expr* part : parts) {
    if (tests_subquery(part)) {
      from = join_subquery(catalog, std::move(from), *part);
    } else {
      conjuncts =
          std::move(conjuncts) + bind_conjuncts({from.scope, catalog, {}, outer}, part, "WHERE");
    }
  }
  return conjuncts;
}

}  // namespace hw::sql

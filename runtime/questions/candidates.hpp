#pragma once

#include "runtime/questions/time_range.hpp"
#include "runtime/sql/bound_query.hpp"

namespace hw::questions {

// Which rows at one operator are candidates. The conditions know their columns by place.
struct NodeCandidates {
  sql::BoundExprPtr inner;  // see column_flow.hpp; null if the operator does not lead to the view
  sql::BoundExprs inputs;   // by port
  Time closed_at = kEndOfTime;  // a watermark at which no window in question is still open
};

struct Candidates {
  std::vector<NodeCandidates> nodes;
  std::vector<bool> reaches_table;  // by term
};

// Carries each AND term of a condition on a view's columns upstream, as far as it goes.
Candidates carry_terms(const sql::BoundQuery& query, const Stream& view,
                       const sql::BoundExprs& terms);

// Null if there are no conditions.
sql::BoundExprPtr all_of(const sql::BoundExprs& conditions);
// It never fails: where the condition would, it is NULL.
ExpressionPtr compile_by_place(const sql::BoundExprPtr& condition);

}  // namespace hw::questions

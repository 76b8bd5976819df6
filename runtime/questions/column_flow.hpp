#pragma once

#include <map>

#include "runtime/sql/bound_query.hpp"

// Where an operator's columns come from. Its INNER columns are those that its Transform reads or,
// if it has none, those that it gives.
namespace hw::questions {

// For each inner column that is passed on unchanged from the input `port`, its place there.
std::map<std::size_t, std::size_t> passed_columns(const plan::Plan& plan, std::size_t node,
                                                  std::size_t port);

// The names and types of the columns that a node gives.
std::vector<Field> fields_of(const sql::BoundQuery& query, std::size_t node);
Field field_of(const sql::BoundExpr& expr);

// The view in whose SQL a node lies. For a subquery, that is the view around it.
const Stream& view_of(const sql::BoundQuery& query, std::size_t node);

// By node and column: whether the query tests or aggregates it, or something made from it.
std::vector<std::vector<bool>> tested_columns(const sql::BoundQuery& query);

}  // namespace hw::questions

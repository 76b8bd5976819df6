#pragma once

#include "runtime/sql/bound_query.hpp"

// What an operator computes, apart from its inputs, its names and its place in the text.
namespace hw::change {

// Whether it keeps anything from one call to the next. A table does not count.
bool has_state(const plan::PlanNode& node);

// All that its state depends on.
std::string meaning_of_state(const sql::BoundQuery& query, std::size_t node);
// What it does besides, to make its rows. Empty if it passes on those of its one input.
std::string meaning_of_output(const sql::BoundQuery& query, std::size_t node);

}  // namespace hw::change

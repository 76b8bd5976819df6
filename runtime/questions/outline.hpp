#pragma once

#include <cmath>

#include "runtime/sql/bound_query.hpp"

// What a query's SQL says of each table and view, for drawing the query and its results.
namespace hw::questions {

// A table's column of numbers that some view compares or aggregates.
struct TestedColumn {
  std::uint32_t table;
  std::size_t column;
  std::string expression;  // such as `sum(kwh) > 100`
  double threshold = NAN;  // if the expression compares the cells, or their sum, with a constant
  bool is_of_sum = false;
};

struct Definition {
  std::string sql;  // the statement that it lies in, with the comments before that
  std::vector<std::uint32_t> reads;
  std::vector<TestedColumn> tested;
  Duration window = 0;  // if each of its rows stands for a window of that length
};

// One for each of the plan's streams.
std::vector<Definition> outline_of(const sql::BoundQuery& query);

}  // namespace hw::questions

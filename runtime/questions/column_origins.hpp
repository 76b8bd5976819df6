#pragma once

#include <set>

#include "runtime/sql/bound_query.hpp"

namespace hw::questions {

// A column of a table from which some value is computed.
struct ColumnOrigin {
  // How the value compares with the column's cells. Each says less than the one before.
  enum class Scale {
    cell,  // it is one of them, and stands for its row alone
    same,  // it lies among them, as a maximum or an average does
    sum,   // it adds up all those of a group, each once
    other,
  };

  std::uint32_t table;
  std::size_t column;
  Scale scale = Scale::cell;

  auto operator<=>(const ColumnOrigin&) const = default;
};
using ColumnOrigins = std::set<ColumnOrigin>;

// Follows each value of a query back to the tables' columns of numbers.
class OriginTracer {
 public:
  explicit OriginTracer(const sql::BoundQuery& query);

  // Of an expression in a node's Transform or join condition.
  ColumnOrigins of(std::size_t node, const sql::BoundExpr& expr) const;
  // Of a column that the node gets from its first input.
  const ColumnOrigins& of_input(std::size_t node, std::size_t column) const {
    return given_[query_.plan.nodes[node].inputs[0]][column];
  }
  // Of one of NodeNotes::aggregates.
  const ColumnOrigins& of_aggregate(std::size_t node, std::size_t aggregate) const;

 private:
  std::vector<ColumnOrigins> trace_inner(std::size_t node) const;

  const sql::BoundQuery& query_;
  // By node and column. Inner columns are as in column_flow.hpp.
  std::vector<std::vector<ColumnOrigins>> inner_;
  std::vector<std::vector<ColumnOrigins>> given_;
};

}  // namespace hw::questions

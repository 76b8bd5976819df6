#pragma once

#include <set>

#include "runtime/sql/bound_query.hpp"

namespace hw::questions {

// A column of a table from which some value is computed.
struct ColumnOrigin {
  // How the value compares with the column's cells. Each says less than the one before.
  enum class Scale {
    same,  // it is one of them, or lies among them as an average does
    sum,   // it adds some of them up
    other,
  };

  std::uint32_t table;
  std::size_t column;
  Scale scale = Scale::same;

  auto operator<=>(const ColumnOrigin&) const = default;
};
using ColumnOrigins = std::set<ColumnOrigin>;

// Follows each value of a query back to the tables' columns of numbers.
class OriginTracer {
 public:
  explicit OriginTracer(const sql::BoundQuery& query);

  // Of an expression in a node's Transform or join condition.
  ColumnOrigins of(std::size_t node, const sql::BoundExpr& expr) const;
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

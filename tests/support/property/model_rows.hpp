#pragma once

#include <fmt/core.h>

#include <algorithm>

#include "tests/support/property/model.hpp"

// What the model's kinds of view share.
namespace headwater::test {

inline std::string literal(Cell cell) { return cell ? std::to_string(*cell) : "NULL"; }
inline std::string interval(Micros length) {
  return fmt::format("INTERVAL '{} ms'", length / 1000);
}
inline Cell minus(Cell a, Cell b) { return a && b ? Cell(*a - *b) : std::nullopt; }

inline ModelRow paired(ModelRow row, const ModelRow& other) {
  row.v = minus(row.v, other.v);
  row.inputs.insert(other.inputs.begin(), other.inputs.end());
  return row;
}

inline std::map<Cell, std::vector<ModelRow>> in_order_by_key(std::vector<ModelRow> rows,
                                                             bool keyed) {
  std::stable_sort(rows.begin(), rows.end(), [](auto& a, auto& b) { return a.ts < b.ts; });
  std::map<Cell, std::vector<ModelRow>> groups;
  for (const ModelRow& row : rows) groups[keyed ? row.k : Cell()].push_back(row);
  return groups;
}

// Batch SQL that lists the rows, for a view that it has no way to compute.
inline std::string listed(const std::vector<ModelRow>& rows) {
  std::string sql = "SELECT ts, k, v FROM t WHERE false";
  for (std::size_t i = 0; i < rows.size(); ++i) {
    sql += fmt::format("{}({}, {}, {})", i == 0 ? " UNION ALL VALUES " : ", ", rows[i].ts,
                       literal(rows[i].k), literal(rows[i].v));
  }
  return sql;
}

}  // namespace headwater::test

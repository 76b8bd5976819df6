#pragma once

#include <utility>
#include <vector>

#include "runtime/sql/draft.hpp"

namespace hw::sql {

// Rows on their way through one SELECT. Filters wait until the next columns are known, so that
// both become one Transform, inside the Window or Join before them if there is one.
struct Flow {
  Draft* draft;
  std::uint32_t stream;
  std::size_t node;
  Layout layout;
  bool is_lookup = false;
  bool is_open = false;  // `node` is a Window or Join that has no Transform yet
  Terms filters{};
  std::vector<std::pair<TermPtr, Timing>> timings{};

  Timing timing_of(const Term& term) const;

  // Applies the filters, and makes `columns` the node's columns.
  void project(const Terms& columns);

  // Projects to `needed`, and to what `wanted` will read later. Returns where each of `needed` is.
  std::vector<std::size_t> narrow(const Terms& needed, const Terms& wanted);

  // Projects to the SELECT's own columns.
  void finish(const Terms& columns);

 private:
  void transform(const Terms& columns);
};

// Refuses a column that is not a time column, saying that `user` needs one.
void require_time(const Timing& timing, const Term& column, std::string_view user);

// For a description: " plus" the lag, if there is one.
std::string plus_lag(Duration lag);
// Likewise " per" the keys, if there are any.
std::string per(const Terms& keys);

}  // namespace hw::sql

#pragma once

#include <set>

#include "runtime/executor/executor.hpp"
#include "runtime/sql/bound_query.hpp"

namespace hw::change {

// Which operators of a new query go on from which of an old one.
class Succession {
 public:
  // `reloaded` are the lookup tables of the new query whose rows are not the old ones.
  Succession(const sql::BoundQuery& old, const sql::BoundQuery& changed,
             std::set<std::string> reloaded = {});

  // Whether the operator's meaning, and all that is upstream of it, is as it was.
  bool keeps_state(std::size_t node) const { return kept_[node].has_value(); }
  // The old output whose numbers go on: that of the same name, or else that with the same rows.
  const Stream* old_output(const Stream& output) const;

  // Gives a new executor of the changed query the tables' positions, and the state that is kept.
  void transfer(engine::Executor& from, engine::Executor& to) const;

 private:
  void match(const std::set<std::string>& reloaded);

  const sql::BoundQuery& old_;
  const sql::BoundQuery& new_;
  std::vector<std::optional<std::size_t>> kept_;  // by new node: the old one
  // By node. Nodes of either query have the same number if they give the same rows.
  std::vector<std::size_t> old_rows_;
  std::vector<std::size_t> new_rows_;
};

// The table that a new one goes on from: that of its name, or else the only one that was renamed to
// it. Null if there is none.
const Stream* old_table(const plan::Plan& old, const plan::Plan& changed, const Stream& table);

}  // namespace hw::change

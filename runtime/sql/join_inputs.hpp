#pragma once

#include "runtime/sql/from_item.hpp"

// What all kinds of join do with their two inputs.
namespace hw::sql {

// Whether a condition may be pushed below a join, into one side. There it also sees rows that will
// find no partner, so it must not be able to reject them.
bool can_move_into(const FromItem& side, const BoundExpr& condition);

struct JoinInput {
  // Projects to the keys, to `time` unless it is null, and to what `wanted` reads. Sets
  // `key_columns`, and returns the time column.
  plan::TimeColumn prepare(const BoundExprPtr& time, const BoundExprs& wanted);

  SelectBuilder select;
  BoundExprs keys{};
  std::vector<std::size_t> key_columns{};
};

// Moves the equalities between the two inputs out of `conditions`, and into their keys.
void take_keys(BoundExprs& conditions, JoinInput& left, JoinInput& right);

// The left columns, followed by the right ones.
RowLayout joined_layout(const JoinInput& left, const JoinInput& right);

// " on (keys) = (keys) where ...", for a plan's description.
std::string describe_pairing(const JoinInput& left, const JoinInput& right,
                             const BoundExprs& conditions);

}  // namespace hw::sql

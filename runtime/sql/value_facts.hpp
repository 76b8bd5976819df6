#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "runtime/base/time.hpp"
#include "runtime/syntax/refusal.hpp"

namespace hw::sql {

// Bounds on the values of a number, or of a boolean as 0 and 1.
struct ValueRange {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  bool may_be_null = true;

  bool excludes(double value) const { return value < low || value > high; }
};

// A TIMESTAMP literal that was written without an offset from UTC.
struct LocalLiteral {
  SqlLocation location = 0;
  Duration offset = 0;        // that it was given: its zone's, at that time
  bool is_ambiguous = false;  // a clock change in its zone repeats or skips it
};

// What is known about an expression's values besides their type. Most of it serves warnings. It is
// derived from the facts of the children, and a view passes it on to those who read its columns.
struct ValueFacts {
  ValueRange range;
  bool assumes_rows = false;  // `range` is as narrow as it is because no group is empty

  // It is a BIGINT here, whereas PostgreSQL gives it a type whose division keeps the fraction.
  bool is_fractional_in_postgres = false;

  bool is_local_time = false;              // a clock's reading, from AT TIME ZONE: not an instant
  std::optional<std::size_t> zoned_table;  // the node of a table with a time_zone that it reads
  std::optional<LocalLiteral> local_literal;  // one that it is computed from

  // Of an INTERVAL, as interval_days.hpp explains.
  bool may_have_days = true;
  std::int64_t days = 0;  // of a constant

  // What holds for a mixture of these values and the other's.
  ValueFacts merged(const ValueFacts& other) const;
};

struct BoundExpr;

// The facts of a node whose children have theirs. A leaf keeps those that it was given.
ValueFacts derive_facts(const BoundExpr& expr);
ValueRange derive_range(const BoundExpr& expr);

}  // namespace hw::sql

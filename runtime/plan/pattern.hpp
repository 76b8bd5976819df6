#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/base/time.hpp"
#include "runtime/expr/expression.hpp"

// The pattern of a MATCH_RECOGNIZE, compiled.
namespace hw::plan {

// One instruction of a regular expression over rows. Each goes on to the next unless it says so.
struct PatternStep {
  enum class Kind {
    consume,  // a row that meets the condition of the variable `target`
    split,    // goes to `target`, and only if that leads to no match to `other`
    jump,     // to `target`
    accept,
  };

  Kind kind = Kind::accept;
  std::uint32_t target = 0;
  std::uint32_t other = 0;
  std::vector<std::uint32_t> unless;  // variables whose conditions a consumed row must not meet
};

// A value that a condition or measure reads from the rows matched so far.
struct PatternTerm {
  enum class Kind { current, first, last, count, sum, min, max };

  Kind kind = Kind::current;
  std::optional<std::uint32_t> variable;  // whose rows it looks at; all of them if absent
  std::optional<std::size_t> column;      // absent for count(*)
  std::uint32_t offset = 0;               // from the first or last of those rows
  std::uint32_t back = 0;                 // PREV: from there, among all the partition's rows
};

// With neither a flag nor a condition, it matches any row.
struct PatternVariable {
  std::optional<std::size_t> flag;  // an input column that holds the condition's value
  ExpressionPtr condition;          // its columns are Pattern::terms
  std::vector<std::size_t> terms;   // those that it reads
};

struct Pattern {
  // A row may take part in this many partial matches that differ.
  static constexpr std::uint32_t kMostPartialMatches = 10'000;

  std::vector<PatternStep> steps;
  std::vector<PatternVariable> variables;
  std::vector<PatternTerm> terms;
  std::optional<Duration> within;  // a match's last row is less than this after its first
};

}  // namespace hw::plan

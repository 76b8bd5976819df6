#pragma once

#include "runtime/plan/pattern.hpp"
#include "runtime/syntax/dialect.hpp"
#include "runtime/syntax/tree.hpp"

// Compiling the PATTERN of a MATCH_RECOGNIZE.
namespace hw::sql {

struct PatternProgram {
  PatternProgram(const tree::Pattern& pattern, Dialect dialect);

  std::optional<std::uint32_t> find(std::string_view variable) const;
  // Refuses a name that is not in the pattern.
  std::uint32_t index_of(const tree::Name& variable) const;

  std::vector<plan::PatternStep> steps;
  std::vector<std::string_view> variables;

 private:
  std::uint32_t add(plan::PatternStep::Kind kind, SqlLocation location);
  void compile(const tree::Pattern& pattern);
  void compile_alternatives(const tree::Pattern& pattern);
  void compile_repetition(const tree::Pattern& pattern);
  void keep_rows_for(std::uint32_t variable, std::uint32_t after);

  Dialect dialect_;
  // In Flink's dialect, each greedy variable and the step that follows its repetition.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> greedy_;
};

// Whether every match has a row of `variable` or, if that is empty, any row.
bool always_matches(const tree::Pattern& pattern, std::string_view variable);
// Whether every match has the same variables in the same order.
bool is_fixed(const tree::Pattern& pattern);

}  // namespace hw::sql

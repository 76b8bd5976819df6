#include "runtime/sql/pattern_program.hpp"

#include <algorithm>

#include "runtime/syntax/limits.hpp"

namespace hw::sql {
namespace {

using Kind = tree::Pattern::Kind;
using Step = plan::PatternStep::Kind;

}  // namespace

PatternProgram::PatternProgram(const tree::Pattern& pattern, Dialect dialect) : dialect_(dialect) {
  compile(pattern);
  add(Step::accept, pattern.name.location);
  for (const auto& [variable, after] : greedy_) keep_rows_for(variable, after);
  if (always_matches(pattern, "")) return;
  refuse(pattern.name.location,
         "this pattern can match no rows at all; give it a part without * or ?");
}

std::optional<std::uint32_t> PatternProgram::find(std::string_view variable) const {
  const auto found = std::ranges::find(variables, variable);
  return found == variables.end() ? std::nullopt
                                  : std::optional<std::uint32_t>(found - variables.begin());
}

std::uint32_t PatternProgram::index_of(const tree::Name& variable) const {
  if (const auto index = find(variable.text)) return *index;
  refuse(variable.location, "the PATTERN has no variable {}{}", variable.text,
         suggest(variable.text, variables));
}

std::uint32_t PatternProgram::add(Step kind, SqlLocation location) {
  if (steps.size() == kMaxPatternSteps) {
    refuse(location,
           "written out, this pattern has more than {} steps; use smaller counts, or + with a "
           "count in DEFINE",
           kMaxPatternSteps);
  }
  steps.push_back({kind});
  return static_cast<std::uint32_t>(steps.size() - 1);
}

void PatternProgram::compile(const tree::Pattern& pattern) {
  switch (pattern.kind) {
    case Kind::variable: {
      if (!find(pattern.name.text)) variables.emplace_back(pattern.name.text);
      const std::uint32_t step = add(Step::consume, pattern.name.location);
      steps[step].target = index_of(pattern.name);
      return;
    }
    case Kind::sequence:
      for (const tree::Pattern* part : pattern.parts) compile(*part);
      return;
    case Kind::alternatives:
      return compile_alternatives(pattern);
    case Kind::repetition:
      return compile_repetition(pattern);
  }
}

void PatternProgram::compile_alternatives(const tree::Pattern& pattern) {
  std::vector<std::uint32_t> exits;
  for (const tree::Pattern* part : std::span(pattern.parts).first(pattern.parts.size() - 1)) {
    const std::uint32_t split = add(Step::split, part->name.location);
    compile(*part);
    exits.push_back(add(Step::jump, part->name.location));
    steps[split] = {Step::split, split + 1, exits.back() + 1};
  }
  compile(*pattern.parts.back());
  for (const std::uint32_t exit : exits)
    steps[exit].target = static_cast<std::uint32_t>(steps.size());
}

void PatternProgram::compile_repetition(const tree::Pattern& pattern) {
  const SqlLocation location = pattern.name.location;
  if (pattern.most && *pattern.most < std::max<std::int64_t>(pattern.least, 1)) {
    refuse(location, "a quantifier's upper bound is at least 1, and not below its lower one");
  }
  for (std::int64_t i = 0; i < pattern.least; ++i) compile(*pattern.parts[0]);
  std::vector<std::uint32_t> splits;
  for (std::int64_t i = pattern.least; i < pattern.most.value_or(pattern.least + 1); ++i) {
    splits.push_back(add(Step::split, location));
    compile(*pattern.parts[0]);
  }
  if (!pattern.most) {
    const std::uint32_t loop = add(Step::jump, location);
    steps[loop].target = splits[0];
  }
  const auto after = static_cast<std::uint32_t>(steps.size());
  const bool is_flinks = dialect_ == Dialect::flink && pattern.parts[0]->kind == Kind::variable;
  // Flink tries a? both ways at once, and the shorter match ends first.
  const bool is_reluctant = pattern.is_reluctant || (is_flinks && pattern.most == 1);
  for (const std::uint32_t split : splits) {
    steps[split] = {Step::split, split + 1, after};
    if (is_reluctant) std::swap(steps[split].target, steps[split].other);
  }
  if (is_flinks && !is_reluctant && !splits.empty())
    greedy_.emplace_back(index_of(pattern.parts[0]->name), after);
}

// Flink does not backtrack: what follows a greedy variable never takes a row that fits it.
void PatternProgram::keep_rows_for(std::uint32_t variable, std::uint32_t after) {
  std::vector<bool> is_visited(steps.size());
  for (std::vector<std::uint32_t> next{after}; !next.empty();) {
    const std::uint32_t index = next.back();
    next.pop_back();
    if (is_visited[index]) continue;
    is_visited[index] = true;
    plan::PatternStep& step = steps[index];
    if (step.kind == Step::split) next.push_back(step.other);
    if (step.kind == Step::split || step.kind == Step::jump) next.push_back(step.target);
    if (step.kind == Step::consume && step.target != variable &&
        std::ranges::find(step.unless, variable) == step.unless.end())
      step.unless.push_back(variable);
  }
}

bool always_matches(const tree::Pattern& pattern, std::string_view variable) {
  const auto in_part = [&](const tree::Pattern* part) { return always_matches(*part, variable); };
  if (pattern.kind == Kind::variable) return variable.empty() || pattern.name.text == variable;
  if (pattern.kind == Kind::alternatives) return std::ranges::all_of(pattern.parts, in_part);
  return (pattern.kind == Kind::sequence || pattern.least > 0) &&
         std::ranges::any_of(pattern.parts, in_part);
}

bool is_fixed(const tree::Pattern& pattern) {
  return pattern.kind != Kind::alternatives &&
         (pattern.kind != Kind::repetition || pattern.most == pattern.least) &&
         std::ranges::all_of(pattern.parts,
                             [](const tree::Pattern* part) { return is_fixed(*part); });
}

}  // namespace hw::sql

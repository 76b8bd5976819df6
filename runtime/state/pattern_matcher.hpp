#pragma once

#include <functional>
#include <unordered_set>

#include "runtime/state/pattern_registers.hpp"

namespace hw::engine {

// Finds the matches of a pattern in a partition, in the order and with the preferences that the SQL
// standard gives them.
//
// One ATTEMPT runs at a time, from the earliest row that may begin a match. Its partial matches are
// THREADS, in order of preference, as in Pike's machine for regular expressions. If it fails, the
// next attempt reads the rows again. So that this does not take quadratic time, an attempt leaves a
// TRAIL: a hash of its threads at each row. A later one that has the same threads there has the
// same future, and goes straight to where the earlier one ended.
class PatternMatcher {
 public:
  enum class Outcome {
    waits,     // for more rows
    matched,   // the rows from `start` to `matched_end`
    too_many,  // partial matches, so the attempt at `start` has no answer
  };
  // Hears of a row on which a condition has failed, which then counts as false.
  using OnFailure = std::function<void(PatternPartition::Row&, std::string)>;

  PatternMatcher(plan::Pattern& pattern, OnFailure on_failure);

  // Goes on until there is a match. No row before `now` is still to come. Unless it waits, the
  // caller must then restart the partition at a later row.
  Outcome search(const PatternRows& rows, Time now);
  // After a match, replaces `variables` with that of each of its rows.
  void classify(const PatternRows& rows, Buffer<std::uint32_t>& variables);

  const PatternRegisters& registers() const { return registers_; }
  // Throws unless the threads of a loaded partition can be run.
  void check(const PatternPartition& partition) const;

 private:
  // The words of a thread: the step that it waits at, its path, and then its registers.
  static constexpr std::size_t kStep = 0;
  static constexpr std::size_t kPath = 1;
  static constexpr std::size_t kRegisters = 2;

  // The variables of a thread's rows, as a list that leads back from the last.
  struct PathNode {
    std::int64_t previous;
    std::uint32_t variable;
  };

  void begin(Buffer<std::int64_t>& threads);
  // Moves the threads over a row. True if one has matched; those that it prefers to that go on.
  bool read_row(Buffer<std::int64_t>& threads, std::int64_t row, const PatternRows& rows);
  bool meets_condition(std::uint32_t variable, std::int64_t row, const PatternRows& rows);
  // Adds a thread for each row that can come next after `step`. True if it comes to the end first.
  bool add_threads(std::uint32_t step, std::int64_t path);
  static void follow_trail(PatternPartition& partition);
  static void note_failure(PatternPartition& partition);

  plan::Pattern& pattern_;
  OnFailure on_failure_;
  PatternRegisters registers_;
  const std::size_t thread_words_;

  Buffer<std::int64_t> next_threads_;
  std::vector<std::int64_t> words_;  // the registers of the thread in hand
  Buffer<std::uint32_t> unvisited_;
  std::vector<std::uint64_t> visited_at_;  // by step
  std::uint64_t visit_ = 0;
  bool may_repeat_ = false;                  // whether two threads can lead to equal ones
  std::unordered_set<std::uint64_t> added_;  // the hashes of `next_threads_`, if so
  std::vector<ColumnView> operands_;
  Failures failures_;

  bool records_paths_ = false;
  Buffer<PathNode> paths_;
  std::int64_t matched_path_ = 0;
};

}  // namespace hw::engine

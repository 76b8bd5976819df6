#include "runtime/state/pattern_matcher.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace hw::engine {
namespace {

using Kind = plan::PatternStep::Kind;

// Never 0, which stands for no trail.
std::uint64_t hash_of(std::span<const std::int64_t> words, std::uint64_t seed = 0) {
  return XXH3_64bits_withSeed(words.data(), words.size_bytes(), seed) | 1;
}

}  // namespace

PatternMatcher::PatternMatcher(plan::Pattern& pattern, OnFailure on_failure)
    : pattern_(pattern),
      on_failure_(std::move(on_failure)),
      registers_(pattern.terms),
      thread_words_(kRegisters + registers_.initial().size()),
      visited_at_(pattern.steps.size()),
      operands_(pattern.terms.size()) {
  words_.resize(registers_.initial().size());
}

PatternMatcher::Outcome PatternMatcher::search(const PatternRows& rows, Time now) {
  PatternPartition& attempt = rows.partition;
  for (; attempt.start < attempt.rows.end(); attempt.restart_at(attempt.start + 1)) {
    if (attempt.next == attempt.start) begin(attempt.threads);
    const Time deadline =
        pattern_.within ? attempt.rows[attempt.start].time + *pattern_.within : kEndOfTime;
    bool has_too_many = false;
    while (!attempt.threads.empty() && attempt.next < attempt.rows.end() &&
           attempt.rows[attempt.next].time < deadline) {
      std::uint32_t& visits = attempt.rows[attempt.next].visits;
      const std::size_t more = attempt.threads.size() / thread_words_;
      has_too_many = visits + more > plan::Pattern::kMostPartialMatches;
      if (has_too_many) break;
      visits += more;
      if (read_row(attempt.threads, attempt.next++, rows)) attempt.matched_end = attempt.next;
      follow_trail(attempt);
    }
    if (!attempt.threads.empty() && attempt.next == attempt.rows.end() && now < deadline) break;
    if (!has_too_many && attempt.matched_end == attempt.start) {
      note_failure(attempt);
      continue;
    }
    for (std::int64_t row = attempt.start; row < attempt.next; ++row) attempt.rows[row].trail = 0;
    return has_too_many ? Outcome::too_many : Outcome::matched;
  }
  return Outcome::waits;
}

void PatternMatcher::follow_trail(PatternPartition& attempt) {
  PatternPartition::Row& row = attempt.rows[attempt.next - 1];
  const std::uint64_t hash = attempt.threads.empty() ? 0 : hash_of(attempt.threads);
  if (std::exchange(row.trail, hash) != hash || hash == 0) {
    row.trail_ends = false;
  } else if (row.trail_ends) {
    attempt.threads.clear();
  } else if (attempt.next < attempt.failed_next) {
    attempt.threads.clear();
    attempt.threads.append(attempt.failed_threads);
    attempt.next = attempt.failed_next;
  }
}

// Says where the attempt's trail leads. One that ran out of time has come at least as far as all
// before it, since it began later.
void PatternMatcher::note_failure(PatternPartition& attempt) {
  if (attempt.next >= attempt.failed_next) {
    attempt.failed_next = attempt.next;
    return attempt.failed_threads.swap(attempt.threads);
  }
  for (std::int64_t row = attempt.start; row < attempt.next; ++row) {
    attempt.rows[row].trail_ends = true;
  }
}

// Paths would tell all threads apart, so they are found only now, by reading the match again.
void PatternMatcher::classify(const PatternRows& rows, Buffer<std::uint32_t>& variables) {
  PatternPartition& attempt = rows.partition;
  records_paths_ = true;
  paths_.assign(1, {});
  matched_path_ = 0;
  begin(attempt.threads);
  for (std::int64_t row = attempt.start; row < attempt.matched_end; ++row) {
    read_row(attempt.threads, row, rows);
  }
  records_paths_ = false;
  variables.clear();
  for (std::int64_t node = matched_path_; node != 0; node = paths_[node].previous) {
    variables.push_back(paths_[node].variable);
  }
  std::reverse(variables.begin(), variables.end());
}

void PatternMatcher::begin(Buffer<std::int64_t>& threads) {
  next_threads_.clear();
  may_repeat_ = false;
  ++visit_;
  words_.assign(registers_.initial().begin(), registers_.initial().end());
  add_threads(0, 0);
  threads.clear();
  threads.append(next_threads_);
}

bool PatternMatcher::read_row(Buffer<std::int64_t>& threads, std::int64_t row,
                              const PatternRows& rows) {
  next_threads_.clear();
  may_repeat_ = !words_.empty() && threads.size() > thread_words_;
  if (may_repeat_ && !added_.empty()) added_ = {};
  ++visit_;
  bool has_matched = false;
  for (std::size_t at = 0; at < threads.size() && !has_matched; at += thread_words_) {
    const auto step = static_cast<std::uint32_t>(threads[at + kStep]);
    const std::uint32_t variable = pattern_.steps[step].target;
    const auto fits = [&](std::uint32_t tested) {
      if (!words_.empty()) {
        std::copy_n(threads.data() + at + kRegisters, words_.size(), words_.begin());
        registers_.add_row(words_, tested, row, rows);
        ++visit_;  // a step that another thread has come to is new with these registers
      }
      return meets_condition(tested, row, rows);
    };
    if (std::ranges::any_of(pattern_.steps[step].unless, fits) || !fits(variable)) continue;
    if (records_paths_) paths_.push_back({threads[at + kPath], variable});
    const std::int64_t path = records_paths_ ? std::ssize(paths_) - 1 : 0;
    has_matched = add_threads(step + 1, path);
    if (has_matched) matched_path_ = path;
  }
  threads.clear();
  threads.append(next_threads_);
  return has_matched;
}

bool PatternMatcher::meets_condition(std::uint32_t index, std::int64_t row,
                                     const PatternRows& rows) {
  const plan::PatternVariable& variable = pattern_.variables[index];
  const auto is_true = [](const ColumnView& truth, std::size_t at) {
    return !truth.is_null(at) && truth.at<std::uint8_t>(at) != 0;
  };
  if (variable.flag) return is_true(rows.cells[*variable.flag], rows.partition.rows[row].place);
  if (!variable.condition) return true;

  const char* error = nullptr;
  for (const std::size_t term : variable.terms) {
    operands_[term] = registers_.value_of(term, words_, row, rows, error);
  }
  const ColumnView truth = variable.condition->evaluate({operands_, 1}, first_rows(1), failures_);
  if (error == nullptr && failures_.empty()) return is_true(truth, 0);
  on_failure_(rows.partition.rows[row], error != nullptr ? error : failures_[0].message);
  failures_.clear();
  return false;
}

bool PatternMatcher::add_threads(std::uint32_t first_step, std::int64_t path) {
  unvisited_.assign(1, first_step);
  while (!unvisited_.empty()) {
    const std::uint32_t index = unvisited_.back();
    unvisited_.pop_back();
    if (std::exchange(visited_at_[index], visit_) == visit_) continue;
    const plan::PatternStep& step = pattern_.steps[index];
    switch (step.kind) {
      case Kind::accept:
        return true;
      case Kind::split:
        unvisited_.push_back(step.other);
        [[fallthrough]];
      case Kind::jump:
        unvisited_.push_back(step.target);
        break;
      case Kind::consume:
        if (may_repeat_ && !added_.insert(hash_of(words_, index)).second) break;
        next_threads_.push_back(index);
        next_threads_.push_back(path);
        next_threads_.append(words_);
        break;
    }
  }
  return false;
}

void PatternMatcher::check(const PatternPartition& partition) const {
  for (const Buffer<std::int64_t>* threads : {&partition.threads, &partition.failed_threads}) {
    Loader::expect(threads->size() % thread_words_ == 0);
    for (std::size_t at = 0; at < threads->size(); at += thread_words_) {
      const auto step = static_cast<std::size_t>((*threads)[at + kStep]);
      Loader::expect(step < pattern_.steps.size() && pattern_.steps[step].kind == Kind::consume);
    }
  }
}

}  // namespace hw::engine

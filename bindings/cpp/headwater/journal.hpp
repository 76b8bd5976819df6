// Looking results and inputs up in a journal.

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "headwater/answers.hpp"
#include "headwater/base.hpp"
#include "headwater/options.hpp"
#include "headwater/rows.hpp"

namespace headwater {

class Cursor {
 public:
  explicit Cursor(headwater_cursor* owned) : handle_(owned) {}

  // Borrowed until the next, and nothing after the last. After an Error, call again for the rest.
  std::optional<Row> next() {
    const headwater_row* result = nullptr;
    check(headwater_cursor_next(get(), &result));
    return result == nullptr ? std::nullopt : std::optional(Row(result));
  }
  // Explains the result that was given last.
  Explanation why() {
    headwater_explanation* made = nullptr;
    check(headwater_cursor_why(get(), &made));
    return Explanation(made);
  }

  headwater_cursor* get() const { return handle_.get(); }

 private:
  detail::Owned<headwater_cursor, headwater_cursor_free> handle_;
};

// An input, and a cursor over the results that it caused.
class Impact : public Cursor {
 public:
  Impact(headwater_cursor* owned, const headwater_impact& about) : Cursor(owned), about_(&about) {}

  Row input() const { return *about_->input; }
  std::string_view run() const { return view(about_->run); }
  bool is_live() const { return about_->is_live != 0; }
  bool is_partial() const { return about_->is_partial != 0; }

 private:
  const headwater_impact* about_;
};

class Journal {
 public:
  explicit Journal(std::string_view directory, const Options& options = {}) {
    headwater_journal* made = nullptr;
    check(headwater_journal_open(text(directory), options.get(), &made));
    handle_.reset(made);
  }

  // Borrowed until the next call.
  std::span<const headwater_run> runs() {
    const headwater_run* runs = nullptr;
    std::size_t count = 0;
    check(headwater_journal_runs(get(), &runs, &count));
    return {runs, count};
  }

  Explanation why(std::string_view result) {
    headwater_explanation* made = nullptr;
    check(headwater_journal_why(get(), text(result), &made));
    return Explanation(made);
  }

  Impact impact(std::string_view input) {
    const headwater_impact* about = nullptr;
    headwater_cursor* made = nullptr;
    check(headwater_journal_impact(get(), text(input), &about, &made));
    return {made, *about};
  }

  // Of every output if `view` is empty. `from` is included, and `to` is not.
  Cursor results(std::string_view view = {}, Time from = Time::min(), Time to = Time::max()) {
    headwater_cursor* made = nullptr;
    check(headwater_journal_results(get(), text(view), from.time_since_epoch().count(),
                                    to.time_since_epoch().count(), &made));
    return Cursor(made);
  }

  std::vector<bool> live(std::span<const headwater_id> inputs) {
    std::vector<std::uint8_t> live(inputs.size());
    check(headwater_journal_live(get(), inputs.data(), inputs.size(), live.data()));
    return {live.begin(), live.end()};
  }

  // Oldest first; or, given a result's id, the one that gave it. Borrowed until the next call.
  std::span<const headwater_query> queries(std::string_view result = {}) {
    const headwater_query* queries = nullptr;
    std::size_t count = 0;
    check(headwater_journal_queries(get(), text(result), &queries, &count));
    return {queries, count};
  }

  // Each of these takes the query's own functions again in `options`.
  Cursor impact_where(std::string_view table, std::string_view condition,
                      const Options& options = {}) {
    headwater_cursor* made = nullptr;
    check(
        headwater_journal_impact_where(get(), text(table), text(condition), options.get(), &made));
    return Cursor(made);
  }
  Findings why_not(std::string_view view, std::string_view condition, const Options& options = {}) {
    headwater_findings* made = nullptr;
    check(headwater_journal_why_not(get(), text(view), text(condition), options.get(), &made));
    return Findings(made);
  }
  Summary summary(std::string_view result, const Options& options = {}) {
    headwater_summary* made = nullptr;
    check(headwater_journal_summary(get(), text(result), options.get(), &made));
    return Summary(made);
  }
  Comparison what_if(std::string_view sql, Time from = Time::min(), Time to = Time::max(),
                     const Options& options = {}) {
    headwater_text note{};
    headwater_comparison* made = nullptr;
    check(headwater_journal_what_if(get(), text(sql), from.time_since_epoch().count(),
                                    to.time_since_epoch().count(), options.get(), &note, &made));
    return {made, view(note)};
  }
  Outline outline(std::string_view result = {}, const Options& options = {}) {
    headwater_outline* made = nullptr;
    check(headwater_journal_outline(get(), text(result), options.get(), &made));
    return Outline(made);
  }
  Sample sample(std::string_view table, std::string_view column, Time from = Time::min(),
                Time to = Time::max(), const Options& options = {}) {
    headwater_sample* made = nullptr;
    check(headwater_journal_sample(get(), text(table), text(column),
                                   from.time_since_epoch().count(), to.time_since_epoch().count(),
                                   options.get(), &made));
    return Sample(made);
  }

  // Hears what share of each later question is done. Returning false, or throwing, cancels it.
  using Progress = std::function<bool(double share)>;
  void set_progress(Progress progress) {
    if (!progress) return check(headwater_journal_set_progress(get(), nullptr));
    const auto report = [](std::uintptr_t context, double share) -> std::uint8_t {
      try {
        return (*reinterpret_cast<Progress*>(context))(share) ? 1 : 0;
      } catch (...) {
        return 0;
      }
    };
    const headwater_progress callbacks{
        sizeof callbacks, reinterpret_cast<std::uintptr_t>(new Progress(std::move(progress))),
        report, &detail::delete_context<Progress>};
    check(headwater_journal_set_progress(get(), &callbacks));
  }

  // Of the whole if `stream` is empty.
  std::int64_t stat(std::string_view stream, headwater_stat stat) {
    std::int64_t value = 0;
    check(headwater_journal_stat(get(), text(stream), stat, &value));
    return value;
  }

  headwater_journal* get() const { return handle_.get(); }

 private:
  detail::Owned<headwater_journal, headwater_journal_free> handle_;
};

}  // namespace headwater

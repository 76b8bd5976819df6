// Looking results and inputs up in a journal.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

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

  headwater_journal* get() const { return handle_.get(); }

 private:
  detail::Owned<headwater_journal, headwater_journal_free> handle_;
};

}  // namespace headwater

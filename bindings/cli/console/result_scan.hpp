#pragma once

#include <chrono>
#include <set>

#include "bindings/cli/console/api.hpp"
#include "bindings/cli/console/journals.hpp"
#include "bindings/cli/console/result_search.hpp"

namespace hw::cli {

// Goes through the results that a request's `run`, `view`, `q`, `from` and `to` choose. A cursor
// only runs forwards, so to find the newest first, and to be able to stop in time, it takes slices
// of time from the end.
class ResultScan {
 public:
  // Gathers the matches of one slice at a time, which come in the order of the feed.
  class Visitor {
   public:
    virtual ~Visitor() = default;
    virtual void add(headwater::Row result) = 0;
    // The slice is complete, and its rows' streams are still valid. Returns whether to go on.
    virtual bool keep_slice() = 0;
    // It was too long, and its results will come again in shorter ones.
    virtual void drop_slice() = 0;
  };

  ResultScan(Journals& journals, const Parameters& parameters);

  // The times that were asked for, narrowed to those of the run's results.
  Time from() const { return from_; }
  Time to() const { return to_; }

  // Visits the results before `end`, until the visitor has had enough or the request's time is up.
  // Returns the time before which it has not looked, or nothing if it has looked at all.
  std::optional<Time> visit_back_from(Time end, Visitor& visitor);

  // Where damage hid some.
  const std::set<std::string>& losses() const { return losses_; }

 private:
  struct Slice {
    std::size_t results = 0;
    std::optional<Time> given_up_at;  // the time of the result that made it too long
    bool is_enough = false;
  };

  Slice visit(Time from, Time to, Visitor& visitor);
  bool starts_in_time(headwater::Row result) const;
  std::optional<headwater::Row> next_of(headwater::Cursor& cursor);

  std::chrono::steady_clock::time_point deadline_;
  Journals& journals_;
  std::string run_;
  std::string view_;
  ResultSearch search_;
  Time from_ = 0;
  Time to_ = 0;
  // With `overlapping`, a window counts if it starts before the `to` that was asked for.
  Time asked_to_;
  std::map<std::string, Duration, std::less<>> windows_;
  Duration first_width_ = 1;
  std::set<std::string> losses_;
};

}  // namespace hw::cli

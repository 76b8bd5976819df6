#include "bindings/cli/console/result_scan.hpp"

#include <algorithm>

namespace hw::cli {
namespace {

using Clock = std::chrono::steady_clock;

// No slice begins later than this, which leaves it the rest of a second.
constexpr std::chrono::milliseconds kSearchTime{600};
constexpr std::size_t kFirstSliceResults = 4096;
constexpr std::size_t kMostSliceResults = 500'000;
constexpr std::size_t kMostLosses = 10;

headwater::Time time_point(Time time) { return headwater::Time(headwater::Duration(time)); }

}  // namespace

ResultScan::ResultScan(Journals& journals, const Parameters& parameters)
    : deadline_(Clock::now() + kSearchTime),
      journals_(journals),
      run_(journals.resolve(parameters.text("run"))),
      view_(parameters.text("view")),
      search_(parameters.text("q")),
      asked_to_(parameters.to().time_since_epoch().count()) {
  Duration longest = 0;
  const headwater_run run = journals.with(run_, [&](headwater::Journal& journal) {
    journal.results(view_);  // refuses a view that the run lacks
    if (parameters.text("overlapping") == "true") {
      for (const headwater::Definition each : journal.outline()) {
        windows_.emplace(each.stream().name(), each->window);
        longest = std::max(longest, each->window);
      }
    }
    return journal.runs().front();
  });
  const Time from = parameters.from().time_since_epoch().count();
  if (run.result_count == 0) return;
  from_ = std::max(from, run.first_time);
  to_ = std::min(shifted(asked_to_, longest), run.last_time + 1);
  first_width_ += (run.last_time - run.first_time) /
                  static_cast<Duration>(1 + run.result_count / kFirstSliceResults);
}

std::optional<Time> ResultScan::visit_back_from(Time end, Visitor& visitor) {
  end = std::min(end, to_);
  for (Duration width = first_width_; end > from_;) {
    width = std::min(width, end - from_);
    const Slice slice = visit(end - width, end, visitor);
    if (slice.given_up_at) {
      // Results come roughly in order of time, so those that were seen lie before that one.
      width = std::max<Duration>(1, (end - *slice.given_up_at) / 2);
      continue;
    }
    end -= width;
    if (slice.results < kMostSliceResults / 4) width *= 2;
    if (end > from_ && (slice.is_enough || Clock::now() >= deadline_)) return end;
  }
  return std::nullopt;
}

ResultScan::Slice ResultScan::visit(Time from, Time to, Visitor& visitor) {
  headwater::Cursor cursor = journals_.with(run_, [&](headwater::Journal& journal) {
    return journal.results(view_, time_point(from), time_point(to));
  });
  ResultSearch search = search_;
  Slice slice;
  while (const auto result = next_of(cursor)) {
    if (++slice.results > kMostSliceResults && to - from > 1) {
      visitor.drop_slice();
      return {.given_up_at = (*result)->time};
    }
    if (starts_in_time(*result) && search.matches(*result)) visitor.add(*result);
  }
  slice.is_enough = !visitor.keep_slice();
  return slice;
}

bool ResultScan::starts_in_time(headwater::Row result) const {
  if (result->time < asked_to_) return true;
  const auto window = windows_.find(result.stream().name());
  return window != windows_.end() && result->time + 1 - window->second < asked_to_;
}

std::optional<headwater::Row> ResultScan::next_of(headwater::Cursor& cursor) {
  while (true) {
    try {
      return cursor.next();
    } catch (const headwater::Error& error) {
      if (error.code() != HEADWATER_CORRUPT && error.code() != HEADWATER_NOT_FOUND) throw;
      if (losses_.size() < kMostLosses) losses_.insert(error.what());
    }
  }
}

}  // namespace hw::cli

#include "bindings/cli/investigate/selection.hpp"

#include <set>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/base/spelling.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"
#include "bindings/connectors/time/time_parser.hpp"

namespace hw::cli {
namespace {

using headwater::Time;

Time time_flag(std::string_view flag, const std::string& text, Time otherwise) {
  if (text.empty()) return otherwise;
  const auto time = parse_plain_time(text);
  if (!time) {
    refuse("{} {} is not a time, such as 2024-03-01 or 2024-03-01T06:00:00Z", flag, excerpt(text));
  }
  return Time(headwater::Duration(*time));
}

bool has_result(const std::string& directory, const std::string& run, const std::string& id) {
  try {
    open_journal(directory, run).why(id);
    return true;
  } catch (const headwater::Error& error) {
    if (error.code() != HEADWATER_NOT_FOUND && error.code() != HEADWATER_CORRUPT) throw;
    return false;
  }
}

// The run that was asked for, or else the one that has the first id, or else the latest.
std::string choose_run(const Inquiry& inquiry) {
  headwater::Journal journal = open_journal(inquiry.directory, inquiry.run);
  std::vector<std::string> runs;
  for (const headwater_run& run : journal.runs()) runs.emplace_back(headwater::view(run.id));
  if (runs.size() == 1) return runs.front();
  if (!inquiry.ids.empty()) {
    journal.why(inquiry.ids.front());  // refuses an id that several runs have, or none
    for (const std::string& run : runs) {
      if (has_result(inquiry.directory, run, inquiry.ids.front())) return run;
    }
  }
  say(fmt::format("this is {}, the latest of {} runs; --run chooses another", runs.back(),
                  runs.size()));
  return runs.back();
}

}  // namespace

headwater::Journal open_journal(const std::string& directory, const std::string& run) {
  return headwater::Journal(directory, {{"run", run}});
}

std::string_view state_name(headwater_run_state state) {
  if (state == HEADWATER_RUN_WRITING) return "writing";
  return state == HEADWATER_RUN_ENDED ? "ended" : "stopped";
}

std::string json_members(const headwater_run& run) {
  return fmt::format(R"("run":"{}","state":"{}","results":{},"first":{},"last":{})",
                     headwater::view(run.id), state_name(run.state), run.result_count,
                     json_time(run.first_time), json_time(run.last_time));
}

std::vector<std::string> for_each_result(headwater::Cursor& cursor,
                                         const std::function<void(headwater::Row)>& visit) {
  constexpr std::size_t kMostLosses = 10;
  std::vector<std::string> losses;
  while (true) {
    try {
      const auto result = cursor.next();
      if (!result) return losses;
      visit(*result);
    } catch (const headwater::Error& error) {
      if (error.code() != HEADWATER_CORRUPT && error.code() != HEADWATER_NOT_FOUND) throw;
      if (losses.size() > kMostLosses) continue;
      say(losses.emplace_back(losses.size() < kMostLosses ? error.what() : "and more is lost"));
    }
  }
}

// A cursor over no time at all gives nothing but the damage.
std::vector<std::string> losses_of(headwater::Journal& journal) {
  headwater::Cursor cursor = journal.results({}, Time::max(), Time::max());
  return for_each_result(cursor, [](headwater::Row) {});
}

Selection::Selection(const Inquiry& inquiry)
    : inquiry_(inquiry),
      from_(time_flag("--from", inquiry.from, Time::min())),
      to_(time_flag("--to", inquiry.to, Time::max())),
      run_(choose_run(inquiry)),
      journal_(open_journal(inquiry.directory, run_)) {
  if (from_ >= to_) refuse("--from must be earlier than --to");
}

void Selection::for_each_row(const std::function<void(headwater::Row, headwater::Cursor&)>& visit) {
  headwater::Cursor cursor = open_cursor();
  losses_ = for_each_result(cursor, [&](headwater::Row result) { visit(result, cursor); });
}

void Selection::for_each_explanation(const std::function<void(headwater::ExplanationView)>& visit) {
  std::set<std::string> visited;
  for (const std::string& id : inquiry_.ids) {
    const headwater::Explanation why = journal_.why(id);
    if (visited.insert(why.result().id()).second) visit(why);
  }
  if (!inquiry_.ids.empty()) return;
  for_each_row([&](headwater::Row, headwater::Cursor& cursor) { visit(cursor.why()); });
}

int Selection::exit_status() const { return losses_.empty() ? 0 : kExitFailure; }

}  // namespace hw::cli

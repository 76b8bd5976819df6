#pragma once

#include <functional>
#include <headwater/journal.hpp>

#include "bindings/cli/investigate/commands.hpp"

namespace hw::cli {

headwater::Journal open_journal(const std::string& directory, const std::string& run);
std::string_view state_name(headwater_run_state state);
// "run":…,"state":…, and so on, without braces.
std::string json_members(const headwater_run& run);

// Visits each result of a cursor, and goes on past damage. Returns what was lost, having said it.
std::vector<std::string> for_each_result(headwater::Cursor& cursor,
                                         const std::function<void(headwater::Row)>& visit);
// Whether retention has deleted the start of the journal's run.
inline bool is_trimmed(headwater::Journal& journal) {
  return journal.stat("", HEADWATER_TRIMMED) != 0;
}
// What damage has cost the journal's run, having said it.
std::vector<std::string> losses_of(headwater::Journal& journal);

// The results of one run that an inquiry's ids or filters choose.
class Selection {
 public:
  explicit Selection(const Inquiry& inquiry);

  const std::string& run() const { return run_; }
  headwater::Journal& journal() { return journal_; }
  headwater::Time from() const { return from_; }
  headwater::Time to() const { return to_; }

  headwater::Cursor open_cursor() { return journal_.results(inquiry_.view, from_, to_); }
  // The cursor is at that result. Ids are not looked at.
  void for_each_row(const std::function<void(headwater::Row, headwater::Cursor&)>& visit);
  void for_each_explanation(const std::function<void(headwater::ExplanationView)>& visit);

  // What damage has kept from the visits.
  const std::vector<std::string>& losses() const { return losses_; }
  int exit_status() const;

 private:
  const Inquiry& inquiry_;
  headwater::Time from_;
  headwater::Time to_;
  std::string run_;
  headwater::Journal journal_;
  std::vector<std::string> losses_;
};

}  // namespace hw::cli

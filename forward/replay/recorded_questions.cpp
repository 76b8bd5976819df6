#include "forward/replay/recorded_questions.hpp"

#include "forward/replay/replay.hpp"
#include "runtime/base/format.hpp"
#include "runtime/questions/why_not.hpp"

namespace hw {
namespace {

using questions::WhyNot;

bool may_have_rows(const RecordingPart& part, const TimeRange& times) {
  return times.first == kNoTime || !part.times.within(times).is_empty();
}

std::vector<std::size_t> parts_with_rows(const Recording& recording, RecordedStretch stretch,
                                         const TimeRange& times) {
  std::vector<std::size_t> parts;
  for (std::size_t part = stretch.first; part < stretch.end; ++part) {
    if (may_have_rows(recording.parts[part], times)) parts.push_back(part);
  }
  return parts;
}

void run_with_probe(const Recording& recording, const UserFunctions& functions,
                    const std::vector<std::size_t>& parts, engine::Probe& probe) {
  Replay replay(recording, functions);
  for (const std::size_t part : parts) replay.expect(part);
  for (const std::size_t part : parts) {
    replay.open(part);
    replay.executor()->context().probe = &probe;
    replay.run_part();
  }
}

std::string describe(const TimeRange& times) {
  if (times.first == kNoTime)
    return times.last == kEndOfTime ? "of any time" : "up to " + format_time(times.last);
  return "from " + format_time(times.first) +
         (times.last == kEndOfTime ? " on" : " to " + format_time(times.last));
}

// The last stretch that began before `first`.
RecordedStretch stretch_for(const Recording& recording, Time first, const TimeRange& times) {
  const std::vector<RecordedStretch> all = recording.stretches();
  const auto found = std::find_if(all.rbegin(), all.rend(), [&](RecordedStretch stretch) {
    const Time before = recording.parts[stretch.first].latest_before;
    return before == kNoTime || before < first;
  });
  const bool is_unbounded = times.first == kNoTime && times.last == kEndOfTime;
  if (found == all.rend() ||
      (!is_unbounded && recording.times_of(*found).within(times).is_empty())) {
    recording.fail_uncovered(
        fmt::format("this needs the rows {}{}", describe(times),
                    first == kNoTime ? "; add a term that gives the earliest time" : ""));
  }
  return *found;
}

// A why-not over the parts of a recording, and over the queries that were in force in them.
class RecordedWhyNot {
 public:
  RecordedWhyNot(const Recording& recording, const UserFunctions& functions, std::size_t most_rows)
      : recording_(recording), replay_(recording, functions), findings_(most_rows) {}

  questions::Answer answer(std::string_view view, std::string_view condition) && {
    plan_probes(view, condition);
    const RecordedStretch stretch = find_stretch();
    for (const std::size_t part : parts_with_rows(recording_, stretch, times_))
      replay_.expect(part);
    for (std::size_t part = stretch.first; part < stretch.end; ++part) visit(part);
    if (running_ != nullptr && !replay_.is_at_end_of_run() && !running_->is_settled())
      recording_.fail_uncovered("the answer lies in calls that were not recorded");
    if (running_ != nullptr) running_->add_waiting();

    std::set<std::string> had_some;
    for (const auto& [changes, probe] : probes_) had_some.merge(probe.tables_with_candidates());
    if (!has_skipped_rows_)
      (last_run_ != nullptr ? *last_run_ : probes_.rbegin()->second).add_absent(had_some);
    questions::Answer answer = findings_.take();
    if (has_skipped_rows_ && answer.findings.empty()) {
      fail(Code::not_found,
           "this needs the rows {}, and a query that was in force then had no view {} with such "
           "columns; `query` gives the SQL of each",
           describe(times_), view);
    }
    return answer;
  }

 private:
  // A query of the run that lacks the view, or a column of the condition, has no part in the
  // answer.
  void plan_probes(std::string_view view, std::string_view condition) {
    std::exception_ptr refusal;
    for (std::size_t part = 0; part < recording_.parts.size(); ++part) {
      const std::uint64_t changes = recording_.parts[part].changes;
      if (part > 0 && recording_.parts[part - 1].changes == changes) continue;
      sql::BoundQuery& query = replay_.query_of(part);
      try {
        probes_.try_emplace(changes, query, view, condition, findings_);
      } catch (const Error& error) {
        if (error.code() != Code::not_found && error.code() != Code::invalid_sql) throw;
        refusal = std::current_exception();
      }
    }
    if (probes_.empty()) std::rethrow_exception(refusal);
  }

  // A table whose candidates have no earliest time, such as the right side of an ASOF join, is read
  // as far back as the recording goes. The others must be covered.
  RecordedStretch find_stretch() {
    Time first = kEndOfTime;
    for (const auto& [changes, probe] : probes_) {
      for (const TimeRange& range : probe.table_ranges()) {
        times_ = times_.with(range);
        if (!range.is_empty() && range.first != kNoTime) first = std::min(first, range.first);
      }
    }
    if (times_.is_empty()) times_ = {};
    return stretch_for(recording_, first == kEndOfTime ? kNoTime : first, times_);
  }

  void visit(std::size_t part) {
    const RecordingPart& own = recording_.parts[part];
    const auto probe = probes_.find(own.changes);
    has_skipped_rows_ |= probe == probes_.end() && may_have_rows(own, times_);
    const bool is_needed =
        probe != probes_.end() &&
        (may_have_rows(own, times_) || (running_ != nullptr && !running_->is_settled()));
    if (running_ != nullptr && !(is_needed && replay_.continues_into(part)))
      std::exchange(running_, nullptr)->sweep();
    if (!is_needed) return;
    replay_.open(part);
    if (running_ == nullptr) {
      last_run_ = running_ = &probe->second;
      engine::Executor& executor = *replay_.executor();
      running_->watch(executor,
                      std::ranges::all_of(executor.dataflow().tables(),
                                          [](const auto* table) { return table->rows_in() == 0; }));
    }
    replay_.run_part();
  }

  const Recording& recording_;
  Replay replay_;
  questions::Findings findings_;
  std::map<std::uint64_t, WhyNot> probes_;  // by RecordingPart::changes
  TimeRange times_ = TimeRange::none();     // that a candidate of any table can have
  WhyNot* running_ = nullptr;
  WhyNot* last_run_ = nullptr;
  bool has_skipped_rows_ = false;  // under a query that has no probe
};

}  // namespace

questions::Answer why_not(const Recording& recording, const UserFunctions& functions,
                          std::string_view view, std::string_view condition,
                          std::size_t most_rows) {
  recording.require_parts();
  return RecordedWhyNot(recording, functions, most_rows).answer(view, condition);
}

std::vector<questions::Trait> find_traits(const Recording& recording, const sql::BoundQuery& query,
                                          const std::vector<questions::TableInputs>& tables) {
  recording.require_parts();
  TimeRange times = TimeRange::none();
  for (const questions::TableInputs& own : tables) times = times.with(own.times);
  const RecordedStretch stretch = stretch_for(recording, times.first, times);
  if (recording.times_of(stretch).last < times.last)
    recording.fail_uncovered("this needs the rows " + describe(times));
  questions::TraitCounter counter(query, tables);
  run_with_probe(recording, query.functions, parts_with_rows(recording, stretch, times), counter);
  return counter.traits();
}

questions::Sample sample_column(const Recording& recording, const UserFunctions& functions,
                                std::string table, std::string column, TimeRange times,
                                std::size_t most_rows) {
  recording.require_parts();
  const std::vector<std::size_t> parts =
      parts_with_rows(recording, {0, recording.parts.size()}, times);
  if (parts.empty()) recording.fail_uncovered("this needs the rows " + describe(times));
  questions::ColumnSampler sampler(std::move(table), std::move(column), times, most_rows);
  run_with_probe(recording, functions, parts, sampler);
  return std::move(sampler.sample);
}

}  // namespace hw

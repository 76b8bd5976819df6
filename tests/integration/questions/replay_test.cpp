// Random plans: replays of their recordings, and changes to their SQL.

#include <gtest/gtest.h>

#include <regex>

#include "tests/integration/questions/recorded_run.hpp"

namespace headwater::test {
namespace {

// Also checks that each output's numbers count up from 1.
Bag results_in(Journal journal, Micros from = INT64_MIN) {
  Bag results;
  std::map<std::string, std::uint64_t> counts;
  for (Cursor cursor = journal.results(); const auto result = cursor.next();) {
    EXPECT_EQ((*result)->id.number, ++counts[std::string(result->stream().name())]);
    if ((*result)->time >= from) results.insert(in_full(cursor.why()));
  }
  return results;
}

// What an unbroken run of the SQL gives in the steps from `first` up to `end`.
Bag results_of_steps(const std::string& sql, Steps& steps, std::size_t first, std::size_t end) {
  Bag given;
  Pipeline pipeline(sql);
  steps.open(pipeline);
  for (std::size_t step = 0; step < end; ++step) {
    steps.perform(pipeline, step);
    while (const auto results = pipeline.pull()) {
      for (std::size_t row = 0; row < results->size() && step >= first; ++row)
        given.insert(in_full(pipeline.why(row)));
    }
  }
  return given;
}

// Alters one threshold, limit or length, or if there is none only adds a comment.
std::string edited(Model& model) {
  const std::regex constant(R"((v > |>= |n <= |INTERVAL ')(\d+))");
  const std::vector<std::smatch> found(
      std::sregex_iterator(model.sql.begin(), model.sql.end(), constant), {});
  std::string sql = "-- changed\n" + model.sql;
  if (found.empty()) return sql;
  const std::smatch& chosen = found[model.draw(0, std::ssize(found) - 1)];
  const std::int64_t old = std::stoll(chosen[2]);
  const std::int64_t value = chosen[1] != "INTERVAL '" ? old + 1
                             : model.draw(0, 1) == 0   ? old * 2
                                                       : old / 2;
  std::string other = model.sql;
  other.replace(chosen.position(2), chosen.length(2), std::to_string(value));
  return error_of([&] { Pipeline{other}; }).code() == 0 ? other : sql;
}

struct Differences {
  Bag added;
  Bag removed;
};

// A time after the last row is refused, unless some result is that late.
Differences what_if(RecordedRun& run, Steps& steps, const std::string& sql, Micros from) {
  Differences found;
  try {
    for (Comparison comparison = run.journal().what_if(sql, Time(Duration(from)));
         const auto difference = comparison.next();)
      (difference->is_added ? found.added : found.removed).insert(in_full(difference->explanation));
  } catch (const Error& error) {
    if (error.code() != HEADWATER_NOT_FOUND || from <= steps.latest_before(steps.size())) throw;
  }
  return found;
}

TEST(RandomReplays, GiveTheRunsOwnResultsFromAnyCheckpoint) {
  std::size_t compared = 0;
  for_each_model([&](Model& model) {
    Steps steps(model);
    RecordedRun run(model, steps, "1 day");
    run.run_until(steps.size());
    expect_same(results_in(run.journal()), results_of(model).explained, "the run");
    EXPECT_FALSE(run.journal().what_if(model.sql).next());

    // Against a query that gives nothing, every result of the replay is a removed one.
    const std::string silent =
        model.sql.substr(0, model.sql.find('\n', model.sql.rfind("CREATE TABLE"))) +
        "SELECT ts FROM t WHERE v > 99";
    for (const std::size_t step : std::set(run.resumed_at().begin(), run.resumed_at().end())) {
      const Micros from = steps.latest_before(step) + 1;
      const auto [added, replayed] = what_if(run, steps, silent, from);
      EXPECT_TRUE(added.empty());
      expect_same(replayed, results_in(run.journal(), from), "from step " + std::to_string(step));
      compared += step > 0 ? replayed.size() : 0;
    }
  });
  EXPECT_GT(compared, 0U);
}

TEST(RandomReplays, WhatIfGivesTheDifferenceOfTwoRuns) {
  std::size_t differences = 0;
  for_each_model([&](Model& model) {
    Steps steps(model);
    RecordedRun run(model, steps, "1 day");
    run.run_until(steps.size());
    const std::string sql = edited(model);
    const Micros from = steps.latest_before(model.draw(0, static_cast<std::int64_t>(steps.size())));
    SCOPED_TRACE(sql + "from " + std::to_string(from));
    // Results that differ only in their inputs count as the same.
    const auto without_inputs = [&](const Bag& results) {
      Bag kept;
      for (const std::string& line : results) {
        if (std::stoll(line.substr(line.find(" at ") + 4)) >= from)
          kept.insert(line.substr(0, line.find(" from")));
      }
      return kept;
    };
    const auto [added, removed] = what_if(run, steps, sql, from);
    differences += added.size() + removed.size();
    Bag before = without_inputs(results_of(model).explained);
    Bag after = without_inputs(results_of_steps(sql, steps, 0, steps.size()));
    before.merge(without_inputs(added));
    after.merge(without_inputs(removed));
    expect_same(before, after, "the old with the added, and the new with the removed");
  });
  EXPECT_GT(differences, 0U);
}

TEST(RandomChanges, GiveTheOldResultsBeforeAndTheNewOnesAfter) {
  std::map<std::string, int> outcomes;
  for_each_model([&](Model& model) {
    for (const std::string record : {"", "20 s", "1 day"}) {
      Steps steps(model);
      const std::string sql = edited(model);
      const auto moment =
          static_cast<std::size_t>(model.draw(1, static_cast<std::int64_t>(steps.size()) - 1));
      SCOPED_TRACE(testing::Message()
                   << sql << "record " << record << ", changed at step " << moment);
      RecordedRun run(model, steps, record);
      run.run_until(moment);
      const std::optional<std::string> report = run.change_to(sql);
      EXPECT_TRUE(report || record != "1 day");
      run.run_until(steps.size());
      ++outcomes[record + (!report                                                   ? " refused"
                           : report->find("from the recording") != std::string::npos ? " rebuilt"
                                                                                     : " kept")];

      Bag expected = results_of_steps(model.sql, steps, 0, moment);
      expected.merge(results_of_steps(report ? sql : model.sql, steps, moment, steps.size()));
      expect_same(results_in(run.journal()), expected, report.value_or("refused"));
    }
  });
  for (const char* outcome : {" kept", " refused", "20 s rebuilt", "20 s refused", "1 day rebuilt"})
    EXPECT_GT(outcomes[outcome], 0) << outcome;
}

}  // namespace
}  // namespace headwater::test

// The figures of pipelines, trackers and feeds, and their copy in a journal.

#include <gtest/gtest.h>

#include <filesystem>
#include <thread>

#include "tests/support/query.hpp"
#include "tests/support/scratch.hpp"

namespace headwater::test {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kSql = R"(
  CREATE TABLE t (ts TIMESTAMP, n BIGINT) WITH (event_time = 'ts');
  CREATE VIEW shares AS SELECT ts, 100 / n AS share FROM t;
  CREATE VIEW counts AS SELECT count(*) AS n FROM HOP(shares, ts, INTERVAL '10 seconds', INTERVAL '20 seconds')
    GROUP BY window_start;
)";

template <class Owner>
headwater_code code_of(Owner&& owner, std::string_view stream, headwater_stat stat) {
  return error_of([&] { owner.stat(stream, stat); }).code();
}

// Waits for the journal's thread to note the value.
void await_noted(const Scratch& folder, std::string_view stream, headwater_stat stat,
                 std::int64_t value) {
  for (int tries = 0; tries < 6000; ++tries, std::this_thread::sleep_for(10ms)) {
    std::int64_t noted = -1;
    error_of([&] { noted = Journal(folder.path()).stat(stream, stat); });
    if (noted == value) return;
  }
  FAIL() << "figure " << stat << " of '" << stream << "' never became " << value;
}

struct JournalledRun {
  explicit JournalledRun(const Scratch& folder, std::string_view checkpoint = {},
                         const Options& options = {}) {
    if (!checkpoint.empty()) pipeline.restore(checkpoint);
    feed.journal(folder.path(), options);
    source = pipeline.open_source("t");
  }

  void push(double seconds, std::int64_t n = 1) {
    pipeline.push(source, {at(seconds), n});
    pipeline.poll();
  }
  // One result of two inputs, which stay live, and a row of each other fate.
  void push_all() {
    push(1);
    push(2);
    push(3, 0);
    push(11);
    push(4);
    pipeline.push_malformed(source, "no");
  }

  Feed feed;
  Pipeline pipeline{kSql, {}, &feed};
  Source source;
};

template <class Owner>
void expect_figures_of_all(Owner&& owner) {
  EXPECT_EQ(owner.stat("t", HEADWATER_ROWS_IN), 6);
  EXPECT_EQ(owner.stat("t", HEADWATER_ROWS_OUT), 4);
  EXPECT_EQ(owner.stat("t", HEADWATER_ROWS_REJECTED), 2);
  EXPECT_EQ(owner.stat("t", HEADWATER_REJECTED_LATE), 1);
  EXPECT_EQ(owner.stat("t", HEADWATER_REJECTED_FUTURE), 0);
  EXPECT_EQ(owner.stat("t", HEADWATER_REJECTED_MALFORMED), 1);
  EXPECT_EQ(owner.stat("t", HEADWATER_WATERMARK), 11'000'000);
  EXPECT_EQ(owner.stat("t", HEADWATER_LAGGING_PARTITION), 0);
  EXPECT_EQ(owner.stat("shares", HEADWATER_REJECTED_ERROR), 1);
  EXPECT_EQ(owner.stat("counts", HEADWATER_ROWS_IN), 3);
  EXPECT_EQ(owner.stat("counts", HEADWATER_RESULTS), 1);
  EXPECT_EQ(owner.stat("", HEADWATER_ROWS_IN), 6);
  EXPECT_EQ(owner.stat("", HEADWATER_ROWS_REJECTED), 3);
  EXPECT_EQ(owner.stat("", HEADWATER_RESULTS), 1);
  EXPECT_EQ(code_of(owner, "t", HEADWATER_RESULTS), HEADWATER_NOT_FOUND);
  EXPECT_EQ(code_of(owner, "t", HEADWATER_SUBSCRIBERS), HEADWATER_NOT_FOUND);
  EXPECT_EQ(code_of(owner, "nothing", HEADWATER_ROWS_IN), HEADWATER_NOT_FOUND);
  EXPECT_EQ(code_of(owner, "t", 999), HEADWATER_INVALID_ARGUMENT);
}

TEST(Figures, AreTheSameInAPipelineItsFeedAndItsJournal) {
  const Scratch folder;
  const Time before = std::chrono::floor<Duration>(std::chrono::system_clock::now());
  JournalledRun run(folder);
  run.push_all();
  expect_figures_of_all(run.feed);
  // The pipeline is left alone meanwhile.
  await_noted(folder, "t", HEADWATER_ROWS_IN, 6);
  Journal journal(folder.path());
  expect_figures_of_all(journal);
  expect_figures_of_all(run.pipeline);
  EXPECT_EQ(run.feed.stat("", HEADWATER_LIVE_INPUTS), 2);
  EXPECT_EQ(journal.stat("", HEADWATER_LIVE_INPUTS), 2);
  EXPECT_EQ(journal.stat("", HEADWATER_SUBSCRIBERS), 0);
  EXPECT_GE(journal.stat("", HEADWATER_NOTED_AT), before.time_since_epoch().count());

  run.pipeline.finish();
  EXPECT_EQ(journal.stat("", HEADWATER_WATERMARK), INT64_MAX);
  EXPECT_EQ(journal.stat("", HEADWATER_RESULTS), 3);
  EXPECT_EQ(journal.stat("", HEADWATER_LIVE_INPUTS), 0);
  EXPECT_EQ(journal.stat("", HEADWATER_JOURNAL_BYTES),
            std::ssize(folder.files(".segment").begin()->second));
}

TEST(Figures, PollingBringsBytesHeldUpToDate) {
  Feed feed;
  Pipeline pipeline(kSql, {}, &feed);
  const Source source = pipeline.open_source("t");
  pipeline.set_clock(at(100));
  pipeline.advance(source, at(1));
  const std::int64_t before = feed.stat("counts", HEADWATER_BYTES_HELD);
  pipeline.push(source, {at(1), 1});
  const Duration wait = pipeline.poll();
  ASSERT_NE(wait, kForever);
  pipeline.set_clock(at(100) + wait);
  EXPECT_EQ(pipeline.poll(), kForever);
  EXPECT_GT(feed.stat("counts", HEADWATER_BYTES_HELD), before);
  EXPECT_EQ(feed.stat("", HEADWATER_BYTES_HELD), pipeline.stat("", HEADWATER_BYTES_HELD));
  EXPECT_EQ(code_of(feed, "", HEADWATER_JOURNAL_BYTES), HEADWATER_NOT_FOUND);
}

TEST(Figures, GoOnAfterARestart) {
  const Scratch folder;
  std::string checkpoint;
  {
    JournalledRun run(folder);
    run.pipeline.save();
    run.push_all();
    checkpoint = run.pipeline.save()->bytes();
  }
  expect_figures_of_all(Journal(folder.path()));
  const Scratch::Files files = folder.files();
  { const JournalledRun refused(folder, checkpoint); }
  EXPECT_EQ(folder.files(), files);

  JournalledRun run(folder, checkpoint);
  run.pipeline.poll();
  expect_figures_of_all(run.feed);
  EXPECT_EQ(run.feed.stat("", HEADWATER_LIVE_INPUTS), 2);
  run.push(5);
  await_noted(folder, "t", HEADWATER_REJECTED_LATE, 2);
}

TEST(Figures, AreEachRunsOwnAndGoWithIt) {
  const Scratch folder;
  std::string first;
  {
    JournalledRun run(folder);
    run.push_all();
    first = run.feed.run();
  }
  JournalledRun(folder).push(1);
  EXPECT_EQ(Journal(folder.path()).stat("t", HEADWATER_ROWS_IN), 1);
  EXPECT_EQ(Journal(folder.path(), {{"run", first}}).stat("t", HEADWATER_ROWS_IN), 6);
  JournalledRun(folder, {}, {{"retain_size", "1"}}).push(1);
  EXPECT_EQ(folder.files(".figures").size(), 1U);
}

TEST(Figures, ThatAreDamagedOrCannotBeWrittenHarmNothing) {
  const Scratch folder;
  JournalledRun(folder).push_all();
  const auto [name, bytes] = *folder.files(".figures").begin();
  for (std::size_t at = 0; at < bytes.size(); at += 7) {
    std::string flipped = bytes;
    flipped[at] ^= 0x10;
    for (const std::string& damaged : {flipped, bytes.substr(0, at)}) {
      Scratch::write(folder.path(), {{name, damaged}});
      EXPECT_EQ(code_of(Journal(folder.path()), "t", HEADWATER_ROWS_IN), HEADWATER_NOT_FOUND);
    }
  }

  JournalledRun run(folder);
  std::filesystem::create_directory(folder.path() + "/" + std::string(run.feed.run()) +
                                    "-latest.figures");
  run.push_all();
  run.pipeline.finish();
  Journal journal(folder.path());
  EXPECT_EQ(journal.runs().back().result_count, 3U);
  EXPECT_EQ(code_of(journal, "t", HEADWATER_ROWS_IN), HEADWATER_NOT_FOUND);
}

TEST(Figures, OfATrackerCountTheRowsOfAllItsThreads) {
  const Scratch folder;
  Feed feed;
  feed.journal(folder.path());
  std::optional<Tracker> tracker(std::in_place, Options(), &feed);
  const Source totals = tracker->view("totals", {});
  const Source alerts = tracker->output("alerts", {});
  std::vector<Handle> held(4);
  {
    std::vector<std::jthread> threads(held.size());
    for (std::uint32_t part = 0; part < held.size(); ++part) {
      threads[part] = std::jthread([&, part] {
        const Source table = tracker->table("t", {{"ts", HEADWATER_TIMESTAMP}}, "ts", part);
        for (std::uint64_t row = 0; row < 100; ++row) {
          held[part] = tracker->input(table, {at(1)}, 10 * row);
          feed.stat("", HEADWATER_ROWS_IN);
        }
        tracker->emit(alerts, at(1), {}, {tracker->derive(totals, at(1), {}, {held[part]})});
      });
    }
  }
  tracker->advance(at(1));
  const auto expect_figures = [](auto&& owner) {
    EXPECT_EQ(owner.stat("t", HEADWATER_ROWS_IN), 400);
    EXPECT_EQ(owner.stat("totals", HEADWATER_ROWS_OUT), 4);
    EXPECT_EQ(owner.stat("alerts", HEADWATER_RESULTS), 4);
    EXPECT_EQ(owner.stat("", HEADWATER_RESULTS), 4);
    EXPECT_EQ(owner.stat("", HEADWATER_WATERMARK), 1'000'000);
    EXPECT_GT(owner.stat("", HEADWATER_BYTES_HELD), 0);
    EXPECT_EQ(code_of(owner, "totals", HEADWATER_ROWS_IN), HEADWATER_NOT_FOUND);
  };
  expect_figures(*tracker);
  held.pop_back();
  await_noted(folder, "", HEADWATER_LIVE_INPUTS, 3);
  await_noted(folder, "", HEADWATER_WATERMARK, 1'000'000);
  expect_figures(Journal(folder.path()));
  tracker.reset();
  held.clear();
  expect_figures(feed);
}

}  // namespace
}  // namespace headwater::test

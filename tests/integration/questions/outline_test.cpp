// What a journal says of its query, samples of its recording, and the progress of questions.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <headwater.hpp>
#include <set>

#include "tests/support/scratch.hpp"

namespace headwater::test {
namespace {

using std::chrono::minutes;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr char kTable[] =
    "CREATE TABLE r (ts TIMESTAMP, meter BIGINT, wh BIGINT, volts DOUBLE PRECISION) "
    "WITH (event_time = 'ts');\n";

// Four meters take turns, with a row every minute. `wh` is the minute.
class RecordedQuery {
 public:
  explicit RecordedQuery(const std::string& views, int rows = 0, const Options& options = {}) {
    Feed feed;
    feed.journal(folder_.path(), {{"record", "100 days"}});
    Pipeline pipeline(kTable + views, options, &feed);
    const Source source = pipeline.open_source("r");
    for (int row = 0; row < rows; ++row) {
      pipeline.push(source, {Time(minutes(row)), row % 4, row, row == 0 ? NAN : 230.0});
      pipeline.pull();
    }
    pipeline.finish();
    feed.drain();
  }

  Journal journal() const { return Journal(folder_.path()); }

 private:
  Scratch folder_;
};

// Each as "column: expression", followed by any threshold.
std::set<std::string> tested_by(const std::string& views) {
  std::set<std::string> all;
  for (const Definition definition : RecordedQuery(views).journal().outline()) {
    for (const headwater_tested_column& tested : definition.tested()) {
      std::ostringstream text;
      text << view(tested.table->columns[tested.column].name) << ": " << view(tested.expression);
      if (!std::isnan(tested.threshold))
        text << (tested.is_of_sum != 0 ? ", sum at " : ", at ") << tested.threshold;
      all.insert(text.str());
    }
  }
  return all;
}

TEST(Outline, FollowsWhatIsTestedBackToTheTable) {
  const std::string hourly = " FROM TUMBLE(r, ts, INTERVAL '1 hour') GROUP BY meter, window_time";
  EXPECT_THAT(tested_by("SELECT meter FROM r"), IsEmpty());
  EXPECT_THAT(tested_by("SELECT meter FROM r WHERE volts < 207.5 OR 253 < volts"),
              ElementsAre("volts: volts < 207.5, at 207.5", "volts: volts > 253, at 253"));
  EXPECT_THAT(tested_by("SELECT meter FROM r WHERE wh * 2 > 9"), ElementsAre("wh: (wh * 2) > 9"));
  EXPECT_THAT(tested_by("CREATE VIEW a AS SELECT sum(wh) AS total" + hourly +
                        "; SELECT total FROM a WHERE total >= 50"),
              ElementsAre("wh: sum(wh)", "wh: total >= 50, sum at 50"));
  EXPECT_THAT(tested_by("SELECT meter" + hourly + " HAVING avg(volts) < 200 AND stddev(wh) > 3"),
              testing::IsSupersetOf({"volts: avg(volts) < 200, at 200", "wh: stddev(wh) > 3"}));
  EXPECT_THAT(tested_by("SELECT count(*) FILTER (WHERE wh = 0) AS n" + hourly),
              ElementsAre("wh: wh = 0, at 0"));
  EXPECT_THAT(tested_by("SELECT m FROM (SELECT max(volts) OVER (PARTITION BY meter ORDER BY ts "
                        "ROWS 3 PRECEDING) AS m FROM r) AS peaks WHERE m > 240"),
              testing::Contains("volts: m > 240, at 240"));
  EXPECT_THAT(tested_by("SELECT a.meter FROM r a JOIN r b ON a.meter = b.meter AND b.ts BETWEEN "
                        "a.ts AND a.ts + INTERVAL '1 hour' WHERE b.volts > a.wh"),
              ElementsAre(testing::StartsWith("volts: "), testing::StartsWith("wh: ")));
}

TEST(Outline, HasAThresholdForASumOnlyIfItAddsUpEachCellOnce) {
  const auto total_of = [](const std::string& call, const std::string& from) {
    return tested_by(from + " GROUP BY window_end HAVING " + call + " > 9");
  };
  const std::string plain = "SELECT 1 AS one FROM TUMBLE(r, ts, INTERVAL '1 hour')";
  const std::string twice =
      "CREATE VIEW a AS SELECT window_time, sum(wh) AS wh FROM TUMBLE(r, ts, INTERVAL '1 hour') "
      "GROUP BY window_time; SELECT 1 AS one FROM TUMBLE(a, window_time, INTERVAL '1 day')";
  EXPECT_THAT(total_of("sum(wh)", plain), testing::Contains("wh: sum(wh) > 9, sum at 9"));
  EXPECT_THAT(total_of("max(wh)", twice), testing::Contains("wh: max(wh) > 9, sum at 9"));
  EXPECT_THAT(total_of("sum(wh)", twice), testing::Contains("wh: sum(wh) > 9"));
  for (const std::string call : {"sum(DISTINCT wh)", "sum(wh) FILTER (WHERE meter = 1)"})
    EXPECT_THAT(total_of(call, plain), testing::Contains("wh: " + call + " > 9"));
}

TEST(Outline, HasWhatIsListedOrRanked) {
  EXPECT_THAT(tested_by("SELECT meter FROM r WHERE wh IN (3, 4, 5)"),
              ElementsAre("wh: wh IN (3, 4, 5)"));
  EXPECT_THAT(tested_by("SELECT meter FROM TUMBLE(r, ts, INTERVAL '1 hour') QUALIFY rank() OVER "
                        "(PARTITION BY window_end ORDER BY volts DESC) <= 3"),
              ElementsAre("volts: ORDER BY volts"));
}

TEST(Outline, HasEachStreamsStatementSourcesAndWindow) {
  const std::string totals =
      "-- By the hour; or so.\nCREATE VIEW a AS SELECT window_time, ';' AS mark\n"
      "  FROM HOP(r, ts, INTERVAL '1 hour', INTERVAL '2 hours') GROUP BY window_time; -- its own";
  const std::string both = "SELECT ts FROM r UNION ALL SELECT window_time FROM a";
  const Outline outline = RecordedQuery(totals + "\n\n" + both).journal().outline();
  ASSERT_EQ(outline.size(), 3U);
  EXPECT_EQ(outline[1].sql(), totals);
  EXPECT_EQ(outline[1].window(), std::chrono::hours(2));
  EXPECT_EQ(outline[2].sql(), both);
  EXPECT_EQ(outline[2].window(), Duration(0));
  EXPECT_EQ(
      RecordedQuery("SELECT count(*) AS n FROM r GROUP BY ts").journal().outline()[1].window(),
      Duration(0));
  EXPECT_THAT(outline[0].reads(), IsEmpty());
  EXPECT_THAT(outline[2].reads(), ElementsAre(&*outline[0].stream(), &*outline[1].stream()));
}

TEST(Outline, HasOnlyStreamsWhereTheSqlCannotBeRead) {
  Options options;
  options.scalar("same", [](std::int64_t wh) { return wh; });
  const RecordedQuery run("SELECT same(wh) AS wh FROM r", 1, options);
  EXPECT_EQ(run.journal().outline("result:1", options)[1].reads().size(), 1U);
  const Outline bare = run.journal().outline();
  ASSERT_EQ(bare.size(), 2U);
  EXPECT_EQ(bare[1].stream().name(), "result");
  EXPECT_THAT(bare[1].sql(), IsEmpty());
}

TEST(Sample, IsEvenAndLeavesOutWhatCannotBePlotted) {
  const RecordedQuery run("SELECT meter FROM r WHERE wh < 0", 4000);
  Journal journal = run.journal();
  const Sample few = journal.sample("r", "wh", Time(minutes(5)), Time(minutes(8)));
  EXPECT_THAT(few.values(), ElementsAre(5, 6, 7));
  EXPECT_EQ(few.times()[2], Duration(minutes(7)).count());
  EXPECT_EQ(journal.sample("r", "volts").total(), 3999U);

  const Sample some = journal.sample("r", "wh", Time::min(), Time::max(), {{"rows", "400"}});
  ASSERT_EQ(some.values().size(), 400U);
  const auto count = [&](auto test) { return double(std::ranges::count_if(some.values(), test)); };
  EXPECT_NEAR(count([](double wh) { return wh < 2000; }), 200, 40);
  EXPECT_NEAR(count([](double wh) { return std::fmod(wh, 4) == 1; }), 100, 35);
  EXPECT_THROW(journal.sample("r", "ts"), Error);
  EXPECT_THROW(journal.sample("r", "wh", Time(minutes(9000))), Error);
}

TEST(Progress, RisesToOneAndCanCancel) {
  const RecordedQuery run("SELECT meter FROM r WHERE wh > 5", 9000);
  const std::function<void(Journal&)> questions[] = {
      [](Journal& journal) { journal.why_not("result", "meter = 9"); },
      [](Journal& journal) { journal.sample("r", "wh"); },
      [](Journal& journal) { journal.impact_where("r", "wh < 0").next(); },
      [](Journal& journal) {
        journal.what_if(std::string(kTable) + "SELECT meter FROM r WHERE 5 < wh").next();
      }};
  for (const auto& ask : questions) {
    Journal journal = run.journal();
    std::vector<double> shares;
    journal.set_progress([&](double share) { return shares.push_back(share), true; });
    ask(journal);
    ASSERT_GT(shares.size(), 2U);
    EXPECT_TRUE(std::ranges::is_sorted(shares));
    EXPECT_LT(shares.front(), 0.5);
    EXPECT_EQ(shares.back(), 1);

    journal.set_progress([](double share) { return share < 0.5; });
    EXPECT_THAT([&] { ask(journal); },
                testing::Throws<Error>(testing::Property(&Error::code, HEADWATER_CANCELLED)));
    journal.set_progress({});
    ask(journal);
  }
}

}  // namespace
}  // namespace headwater::test

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <numeric>
#include <set>

#include "runtime/sql/planner.hpp"

namespace hw {
namespace {

plan::Plan plan_of(std::string_view sql, const UserFunctions& functions = {}) {
  return plan_query(
      fmt::format("CREATE TABLE t (ts TIMESTAMP, k TEXT, v BIGINT) WITH (event_time = 'ts');{}",
                  sql),
      functions);
}

// Each node after the table, as kind, width and stream, with * for one that makes steps.
std::string shape_of(std::string_view sql) {
  constexpr const char* kKinds[] = {"table", "select", "union", "window", "lag", "join", "output"};
  const plan::Plan plan = plan_of(sql);
  std::string shape;
  for (const plan::PlanNode& node : std::span(plan.nodes).subspan(1)) {
    shape += fmt::format("{}{}{}{}:{}", shape.empty() ? "" : " ",
                         kKinds[static_cast<int>(plan::tag_of(node.operation))], node.types.size(),
                         node.makes_steps ? "*" : "", plan.streams[node.stream].name);
  }
  return shape;
}

template <class Operation>
Operation& last(plan::Plan& plan) {
  auto node = plan.nodes.rbegin();
  while (!std::holds_alternative<Operation>(node->operation)) ++node;
  return std::get<Operation>(node->operation);
}

// Checkpoints store a hash of these numbers.
TEST(Plan, OperatorsKeepTheTagsThatWereReleased) {
  const auto tag = [](const plan::Operation& operation) {
    return static_cast<int>(plan::tag_of(operation));
  };
  EXPECT_EQ(tag(plan::Table()), 0);
  EXPECT_EQ(tag(plan::Select()), 1);
  EXPECT_EQ(tag(plan::Union()), 2);
  EXPECT_EQ(tag(plan::Window()), 3);
  EXPECT_EQ(tag(plan::Lag()), 4);
  EXPECT_EQ(tag(plan::Join()), 5);
  EXPECT_EQ(tag(plan::Output()), 6);
  EXPECT_EQ(tag(plan::Exchange()), 7);
}

TEST(Plan, NoTwoOperatorsShareATag) {
  const auto tags_of = []<class... Operations>(const std::variant<Operations...>&) {
    return std::set{Operations::kTag...};
  };
  EXPECT_EQ(tags_of(plan::Operation()).size(), std::variant_size_v<plan::Operation>);
}

TEST(Plan, DoesNoNeedlessWork) {
  EXPECT_EQ(shape_of("CREATE VIEW w AS SELECT sum(v) + 1 FROM TUMBLE(t, ts, '1s') "
                     "GROUP BY k, window_end HAVING count(*) > 1"),
            "window1*:w output1:w");
  EXPECT_EQ(shape_of("CREATE VIEW j AS SELECT a.v FROM t a JOIN t b USING (ts) JOIN t c USING (ts) "
                     "WHERE b.k = 'x'"),
            "select2:j select1:j join2:j select1:j join1*:j output1:j");
  EXPECT_EQ(shape_of("CREATE VIEW l AS SELECT lag(v) OVER (ORDER BY ts) a, "
                     "lag(v + 1) OVER (ORDER BY ts) b FROM t"),
            "select3:l lag5:l select2:l output2:l");
  plan::Plan plan = plan_of(
      "SELECT sum(v), sum(t.v) * 2 FROM TUMBLE(t, ts, '1s') GROUP BY window_end HAVING sum(v) > 0");
  EXPECT_EQ(last<plan::Window>(plan).aggregates.size(), 1U);
}

TEST(Plan, NamesSubqueriesAndChoosesOutputs) {
  EXPECT_EQ(shape_of("CREATE VIEW a AS WITH b AS (SELECT k FROM t) SELECT k FROM b UNION ALL "
                     "SELECT k FROM b; CREATE VIEW b AS WITH unread AS (SELECT k FROM a) "
                     "SELECT k FROM t"),
            "select1:b_2 select1:a select1:a union1:a select1:b output1:a output1:b");
}

TEST(Plan, KnowsHowFarATimeColumnLags) {
  const auto lag_of = [](std::string_view times) {
    plan::Plan plan = plan_of(fmt::format(
        "WITH w AS (SELECT window_start s, window_end e FROM TUMBLE(t, ts, '10s') GROUP BY 1), "
        "u (x) AS ({}) SELECT count(*) FROM TUMBLE(u, x, '1s') GROUP BY window_end",
        times));
    return last<plan::Window>(plan).time.lag;
  };
  EXPECT_EQ(lag_of("SELECT e FROM w"), 0);
  EXPECT_EQ(lag_of("SELECT s FROM w UNION ALL SELECT ts FROM t"), 10 * kSecond - 1);
  EXPECT_EQ(lag_of("SELECT b.ts FROM t a JOIN t b USING (ts)"), 0);
  EXPECT_EQ(lag_of("SELECT a.e FROM w a JOIN w b USING (s, e)"), 0);
  EXPECT_EQ(lag_of("SELECT a.ts FROM t a JOIN t b ON b.ts - a.ts BETWEEN '-2s' AND '5s'"),
            5 * kSecond);
  EXPECT_EQ(lag_of("SELECT b.ts FROM t a JOIN t b ON b.ts - a.ts BETWEEN '-2s' AND '5s'"),
            2 * kSecond);
}

TEST(Plan, GivesEveryTableOption) {
  plan::Plan plan = plan_of("SELECT k FROM t");
  const plan::Table& table = last<plan::Table>(plan);
  // The table's, those of its time column, and two for each column.
  EXPECT_EQ(table.options.size(), 11U + 5U + 2U * 3U);
  EXPECT_EQ(table.options.at("time_unit"), "s");
  EXPECT_EQ(table.max_future, 5 * kMinute);
  EXPECT_EQ(table.idle_timeout, std::nullopt);
}

TEST(Plan, DescribesHowLongRowsAreHeld) {
  EXPECT_EQ(plan_of("SELECT sum(v) FROM HOP(t, ts, '1m', '1h') WHERE v > -5 GROUP BY k, window_end")
                .description,
            "table t (ts TIMESTAMP, k TEXT, v BIGINT)\n"
            "  event time ts, lateness 0 seconds, max_future 5 minutes, idle_timeout off\n\n"
            "output result (sum BIGINT)\n"
            "  read t\n"
            "  keep v > -5\n"
            "  HOP of 1 hour every 1 minute on ts per k: sum(v)\n"
            "    holds a row for up to 1 hour\n");
}

TEST(Plan, CountsLatenessInHowLongRowsAreHeld) {
  const auto expect_line = [](std::string_view sql, std::string_view line) {
    const std::string description =
        plan_of(fmt::format("CREATE TABLE u (ts TIMESTAMP) WITH (event_time = 'ts', lateness = "
                            "'10m'); CREATE VIEW w AS SELECT window_time AS ts FROM TUMBLE(u, ts, "
                            "'1h') GROUP BY 1; {}",
                            sql))
            .description;
    EXPECT_NE(description.find(line), std::string::npos) << description;
  };
  expect_line("", "holds a row for up to 1 hour, plus 10 minutes of lateness: 70 minutes in all\n");
  expect_line("SELECT 1 FROM SESSION(u, ts, '1m') GROUP BY window_end",
              "no bound, plus 10 minutes of lateness\n");
  expect_line("SELECT lag(ts) OVER (ORDER BY ts) FROM u", "passes it, plus 10 minutes of lateness");
  expect_line("SELECT k FROM t JOIN u ON u.ts - t.ts BETWEEN '-1m' AND '5m'",
              "left row for 5 minutes, plus 10 minutes of lateness: 15 minutes in all\n"
              "    holds a right row for 1 minute\n");
  // The first window's rows have already waited, whereas those of t have not.
  expect_line("SELECT 1 FROM TUMBLE(w, ts, '1d') GROUP BY window_end", "up to 1 day\n");
  expect_line(
      "SELECT 1 FROM TUMBLE((SELECT ts FROM w UNION ALL SELECT ts FROM t), ts, '1d') GROUP BY "
      "window_end",
      "up to 1 day, plus 10 minutes of lateness");
}

// Fails any call that has a multiple of 7 in it.
struct Picky : UserFunction {
  std::optional<std::string> call(std::span<const ColumnView> arguments, std::size_t rows,
                                  Column& result) const override {
    for (std::size_t row = 0; row < rows; ++row) {
      const auto number = arguments[0].at<std::int64_t>(row);
      if (number % 7 == 0) return "unlucky";
      result.append_bytes(std::to_string(number));
    }
    return std::nullopt;
  }
};

TEST(Plan, AUserFunctionFailsOnlyTheRowsThatItCannotTake) {
  const auto picky = std::make_shared<Picky>();
  picky->name = "picky";
  picky->argument_types = {Type::bigint};
  picky->result_type = Type::text;
  plan::Plan plan = plan_of("SELECT picky(v), v FROM t", {picky});
  std::vector<std::int64_t> numbers(100);
  std::iota(numbers.begin(), numbers.end(), 0);
  const std::vector<ColumnView> columns(3, {Type::bigint, numbers.data()});
  const Selection rows = first_rows(100).subspan(3);
  const auto& made = last<plan::Select>(plan).transform.columns;
  Failures failures;
  const ColumnView answer = made[0]->evaluate({columns, 100}, rows, failures);
  ASSERT_EQ(failures.size(), 14U);
  EXPECT_EQ(failures[0].message, "picky: unlucky");
  for (const std::uint32_t row : rows) {
    EXPECT_EQ(answer.value(row).bytes, row % 7 == 0 ? "" : std::to_string(row));
    EXPECT_EQ(answer.is_null(row), row % 7 == 0);
  }
  EXPECT_EQ(made[1]->evaluate({columns, 100}, rows, failures).values, numbers.data());
}

constexpr Time k2026 = 1'767'225'600 * kSecond;

TEST(WindowGrid, FollowsAZonesDays) {
  const auto day_at = [](const char* zone, Time time) {
    const WindowGrid grid({kDay}, {kDay}, zone);
    const std::int64_t window = grid.last_at(time);
    return format_time(grid.start(window)) + " " +
           format_duration(grid.end(window) - grid.start(window));
  };
  EXPECT_EQ(day_at("Europe/Berlin", k2026 + 87 * kDay), "2026-03-28T23:00:00Z 23 hours");
  EXPECT_EQ(day_at("Europe/Berlin", k2026 + 297 * kDay), "2026-10-24T22:00:00Z 25 hours");
  // Havana's clocks skip midnight in March, and show it twice in November.
  EXPECT_EQ(day_at("America/Havana", k2026 + 66 * kDay + 12 * kHour),
            "2026-03-08T05:00:00Z 23 hours");
  EXPECT_EQ(day_at("America/Havana", k2026 + 304 * kDay + 12 * kHour),
            "2026-11-01T04:00:00Z 25 hours");
  EXPECT_EQ(day_at("", -1), "1969-12-31T00:00:00Z 1 day");
}

TEST(WindowGrid, KeepsAnHourAnHour) {
  const WindowGrid berlin({kHour}, {kHour}, "Europe/Berlin");
  const Time long_day = k2026 + 297 * kDay - 2 * kHour;
  EXPECT_EQ(berlin.last_at(long_day + 25 * kHour) - berlin.last_at(long_day), 25);
  const WindowGrid kolkata({kHour}, {kHour}, "Asia/Kolkata");
  EXPECT_EQ(kolkata.start(kolkata.last_at(k2026)), k2026 - 30 * kMinute);
  const WindowGrid shifts({8 * kHour}, {8 * kHour}, "Europe/Berlin");
  EXPECT_EQ(shifts.start(shifts.last_at(long_day + 25 * kHour)), long_day + 25 * kHour);
}

TEST(WindowGrid, PassesOverADayThatItsZoneLeftOut) {
  const Time december_29 = 15'337 * kDay + 10 * kHour;  // in Apia in 2011; the 31st followed
  for (const Duration size : {8 * kHour, kDay, 36 * kHour, 2 * kDay, 7 * kDay}) {
    const WindowGrid grid({kDay}, {size}, "Pacific/Apia");
    for (int day = -8; day < 8; ++day) {
      const std::int64_t window = grid.last_at(december_29) + day;
      EXPECT_EQ(grid.start(window), december_29 + day * kDay);
      EXPECT_EQ(grid.end(window), december_29 + day * kDay + size);
    }
  }
}

TEST(WindowGrid, FindsExactlyTheWindowsThatHoldATime) {
  const std::pair<Duration, Duration> shapes[] = {
      {kDay, kDay},   {kDay, 7 * kDay},       {3 * kDay, 2 * kDay}, {kDay, 8 * kHour},
      {kHour, kHour}, {6 * kHour, 6 * kHour}, {2 * kHour, kDay},    {6 * kHour, kHour}};
  for (const char* zone : {"", "Europe/Berlin", "America/Santiago", "Australia/Lord_Howe",
                           "Pacific/Apia", "America/St_Johns"}) {
    for (const auto& [slide, size] : shapes) {
      const WindowGrid grid({slide}, {size}, zone);
      // In 2011, Apia left out a whole day.
      const Time from = k2026 - 5'700 * kDay;
      for (Time time = from; time < from + 600 * kDay; time += 7 * kHour + 30 * kMinute) {
        const std::int64_t first = grid.first_at(time);
        const std::int64_t last = grid.last_at(time);
        ASSERT_TRUE(grid.end(first - 1) <= time && time < grid.end(first)) << zone << slide;
        ASSERT_TRUE(grid.start(last) <= time && time < grid.start(last + 1)) << zone << slide;
        const Duration length = grid.end(first) - grid.start(first);
        ASSERT_TRUE(grid.shortest() <= length && length <= grid.longest()) << zone << slide;
      }
    }
  }
}

}  // namespace
}  // namespace hw

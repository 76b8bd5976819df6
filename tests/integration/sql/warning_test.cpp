#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/query.hpp"

namespace headwater::test {
namespace {

using testing::HasSubstr;

constexpr std::string_view kTables =
    "CREATE TABLE t (ts TIMESTAMP, k TEXT, a BIGINT, b BIGINT) WITH (event_time = 'ts');"
    "CREATE TABLE z (ts TIMESTAMP, k TEXT) WITH (event_time = 'ts', time_zone = 'Europe/Berlin');"
    "CREATE VIEW counts AS SELECT k, window_time AS ts, count(*) AS n, sum(a) AS total "
    "FROM TUMBLE(t, ts, '1m') GROUP BY k, window_time;\n";

Lines warnings_of(std::string_view sql) {
  const Pipeline pipeline(fmt::format("{}{}", kTables, sql));
  const auto warnings = pipeline.warnings();
  return {warnings.begin(), warnings.end()};
}

// Puts each case in place of the {} in `frame`. Each @ marks a caret; with none, nothing is said.
void expect_warnings(std::string_view frame, const char* message,
                     std::initializer_list<const char*> cases) {
  for (const char* one : cases) {
    std::string sql = fmt::format(fmt::runtime(frame), one);
    std::vector<testing::Matcher<std::string>> expected;
    for (std::size_t caret = 0; (caret = sql.find('@')) != std::string::npos; sql.erase(caret, 1)) {
      expected.push_back(testing::AllOf(
          testing::StartsWith(fmt::format("line 2, column {}: ", caret + 1)), HasSubstr(message)));
    }
    EXPECT_THAT(warnings_of(sql), testing::ElementsAreArray(expected)) << sql;
  }
}

TEST(Warning, HasTheFormOfAnError) {
  EXPECT_THAT(warnings_of("SELECT total / n FROM counts"),
              testing::ElementsAre(testing::AllOf(
                  testing::StartsWith("line 2, column 14: total / n divides BIGINTs"),
                  testing::EndsWith("\nSELECT total / n FROM counts\n             ^"))));
  EXPECT_EQ(headwater_pipeline_warning(nullptr, 0).size, 0U);
}

TEST(Warning, AreLimitedInNumber) {
  std::string columns = "k";
  for (int i = 0; i < 300; ++i) columns += ", total / n";
  EXPECT_EQ(warnings_of(fmt::format("SELECT {} FROM counts", columns)).size(), 100U);
}

TEST(Warning, OnlyAnEmptyGroupCouldPass) {
  constexpr std::string_view kHaving =
      "SELECT k FROM HOP(t, ts, '1m', '5m') GROUP BY k, window_end HAVING {}";
  expect_warnings(kHaving, "no rows makes no group",
                  {"count(*) @= 0",
                   "count(*) @< 1",
                   "count(*) @<= 0",
                   "0 @= count(*)",
                   "1 @> count(*)",
                   "count(*) @< 0.5",
                   "count(*) @IN (0)",
                   "count(1) @= 0",
                   "count(ts) @= 0",
                   "count(DISTINCT ts) @= 0",
                   "NOT count(*) @> 0",
                   "count(*) @BETWEEN 0 AND 0",
                   "count(*) @NOT BETWEEN 1 AND 9",
                   "coalesce(count(*), 0) @= 0",
                   "count(*) / 60.0 @= 0",
                   "sum(1) @= 0",
                   "count(*) * 2 - 1 @< 1",
                   "@max(ts) IS NULL",
                   "@count(*) IS NULL",
                   "sum(a) > 5 OR count(*) @= 0",
                   "k = 'x' AND count(*) @= 0"});
  expect_warnings(kHaving, "",
                  {"count(*) = 1", "count(*) < 2", "count(*) > 0", "count(*) <> 0", "count(a) = 0",
                   "count(*) FILTER (WHERE a > 0) = 0", "count(*) IN (0, 1)", "count(*) NOT IN (0)",
                   "count(*) BETWEEN SYMMETRIC 0 AND 2", "count(*) / 60 = 0", "count(*) % 2 = 0",
                   "count(*) - count(a) = 0", "sum(a) IS NULL", "false",
                   "CASE WHEN count(*) = 0 THEN false ELSE true END"});
  expect_warnings("{}", "no rows makes no group",
                  {"SELECT k FROM counts WHERE n @= 0", "SELECT n @= 0 AS silent FROM counts",
                   "SELECT t.k FROM t JOIN counts c ON c.ts = t.ts AND c.n @< 1",
                   "SELECT t.k FROM t LEFT JOIN counts c USING (ts) WHERE coalesce(n, 0) = 0",
                   "SELECT t.k FROM t LEFT JOIN counts c USING (ts) WHERE n IS NULL",
                   ("SELECT window_end FROM TUMBLE(t, ts, '1m') LEFT JOIN z ON z.ts = t.ts "
                    "GROUP BY window_end HAVING count(z.ts) = 0"),
                   "SELECT n FROM (SELECT n FROM counts UNION ALL SELECT 0 FROM t) u WHERE n = 0"});
}

TEST(Warning, OffersASilenceQueryThatWorks) {
  const std::string warning =
      warnings_of("SELECT k FROM TUMBLE(t, ts, '30s') GROUP BY k, window_end HAVING count(*) = 0")
          .at(0);
  const std::size_t start = warning.find("SELECT");
  Query query(fmt::format("CREATE TABLE t (ts TIMESTAMP, k TEXT) WITH (event_time = 'ts'); {}",
                          warning.substr(start, warning.find('\n') - start)));
  query.push(query.source(), {{at(0), "x"}, {at(1), "y"}, {at(30), "x"}, {at(32), "y"}});
  EXPECT_THAT(query.finish(), testing::UnorderedElementsAre("y,1", "x,30", "y,32"));
}

TEST(Warning, ADivisionThatPostgresWouldNotCutShort) {
  expect_warnings("SELECT {} FROM TUMBLE(t, ts, '1m') GROUP BY window_end", "drops the fraction",
                  {"sum(a) @/ sum(b)", "sum(a) @/ count(*)", "count(*) @/ sum(a)",
                   "100 * sum(a) @/ nullif(sum(b), 0)", "coalesce(sum(a), 0) @/ 2 * 1.0",
                   "(max(a) + sum(b)) @/ 2", "sign(max(a)) @/ 2", "max(a) @/ nullif(max(b), 0.0)",
                   "sum(a) @/ lag(sum(a)) OVER (ORDER BY window_end)", "sum(a)::float8 / sum(b)",
                   "sum(a)::bigint / sum(b)::bigint", "100.0 * sum(a) / sum(b)", "sum(a / b)",
                   "max(a) / count(*)", "sum(a) % 2"});
  expect_warnings("{}", "drops the fraction",
                  {"SELECT k FROM counts WHERE total @/ n > 1", "SELECT n / 2 FROM counts",
                   "SELECT count(total) / 2 FROM TUMBLE(counts, ts, '1h') GROUP BY window_end"});
}

TEST(Warning, ATimeWithoutAnOffsetMeetsATableInAZone) {
  expect_warnings("SELECT k FROM z WHERE {}", "UTC, although the table z is in Europe/Berlin",
                  {"ts > @'2024-01-01'", "TIMESTAMP @'2024-01-01 08:00' <= ts",
                   "ts BETWEEN @'2024-01-01' AND @'2024-01-02'", "ts IN (@'2024-01-01')",
                   "ts - @'2024-01-01'::timestamp > INTERVAL '1 day'",
                   "date_trunc('day', ts) = TIMESTAMP @'2024-01-01' + INTERVAL '1 day'",
                   "ts > '2024-01-01 00:00:00+01'", "ts > '2024-01-01T00:00:00Z'",
                   "ts AT TIME ZONE 'Europe/Berlin' > '2024-01-01 08:00'", "k > '2024-01-01'"});
  expect_warnings(
      "{}", "SET timezone = 'Europe/Berlin'",
      {"SELECT 1 FROM (SELECT max(ts) m FROM TUMBLE(z, ts, '1h') GROUP BY window_end) v "
       "WHERE m > @'2024-01-01'",
       "SELECT t.k FROM t JOIN z USING (ts) WHERE t.ts > '2024-01-01'",
       "SET timezone = 'UTC'; SELECT k FROM z WHERE ts > '2024-01-01'",
       "SET timezone = 'UTC'; RESET timezone; SELECT k FROM z WHERE ts > @'2024-01-01'"});
  expect_warnings("SET timezone = 'Europe/Berlin'; SELECT k FROM z WHERE ts > {}", "ambiguous",
                  {"@'2024-10-27 02:30'", "@'2024-03-31 02:30'", "'2024-10-27 03:00'"});
}

TEST(Warning, QuotedDigitsAreNoPosition) {
  expect_warnings("SELECT {} FROM t", "remove the quotes",
                  {"substring(k FROM @'1')", "substring(k FROM 1)", "substring(k FROM 'abc')"});
}

}  // namespace
}  // namespace headwater::test

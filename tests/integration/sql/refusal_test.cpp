#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/query.hpp"

namespace headwater::test {
namespace {

using testing::HasSubstr;

constexpr std::string_view kTables =
    "CREATE TABLE t (ts TIMESTAMP, k TEXT, level BIGINT, seen TIMESTAMP) WITH (event_time = 'ts');"
    "CREATE TABLE l (k TEXT, region TEXT);\n";

std::string after_tables(std::string_view sql) { return fmt::format("{}{}", kTables, sql); }

std::string refusal_of(std::string_view sql) {
  const Error error = error_of([&] { Query{sql}; });
  EXPECT_EQ(error.code(), HEADWATER_INVALID_SQL) << sql.substr(0, 400);
  return error.what();
}

// A @ in the query marks where the caret should be.
void expect_refusals(std::initializer_list<std::pair<std::string, const char*>> cases) {
  for (auto [sql, advice] : cases) {
    const std::size_t caret = sql.find('@');
    const std::string refusal = refusal_of(after_tables(sql.erase(caret, 1)));
    EXPECT_THAT(refusal.substr(0, refusal.find('\n')),
                testing::AllOf(testing::StartsWith(fmt::format("line 2, column {}: ", caret + 1)),
                               HasSubstr(advice)))
        << sql;
  }
}

TEST(Refusal, PointsAtTheCharacter) {
  EXPECT_EQ(refusal_of(after_tables("SELECT 'ëë',\tlevle\r\nFROM t")),
            "line 2, column 14: there is no column levle; did you mean level?\n"
            "SELECT 'ëë', levle\n"
            "             ^");
  EXPECT_EQ(refusal_of("-- ë\nSELECT 'ë' 1"),
            "line 2, column 12: syntax error at or near \"1\"\nSELECT 'ë' 1\n           ^");
  EXPECT_THAT(refusal_of(after_tables("SELECT \"\x1b[2J\" FROM t")),
              testing::Not(HasSubstr("\x1b")));
  EXPECT_THAT(refusal_of(std::string_view("SELECT\0 1", 9)),
              HasSubstr("column 7: a query must be"));
  EXPECT_THAT(refusal_of("SELECT '\xff'"), HasSubstr("column 9: a query must be UTF-8"));
  EXPECT_THAT(refusal_of(""), HasSubstr("no output"));
}

TEST(Refusal, SettingsAndPatterns) {
  expect_refusals({
      {"@SET time_zone = 'UTC'", "did you mean timezone?"},
      {"@SET search_path = 'x'", "the settings are"},
      {"SET timezone = @'Mars/Olympus'", "unknown time zone"},
      {"SET timezone = @'localtime'", "unknown time zone"},
      {"SET TIME ZONE @2", "in quotes"},
      {"SET timezone = @'UTC', 'UTC'", "one value"},
      {"@SET LOCAL timezone = 'UTC'", "SET name"},
      {"@RESET ALL", "RESET name"},
      {"SELECT substring(k FROM @'[0-9') FROM t", "regular expression"},
      {"SELECT substring(k FROM @'1' FOR '2') FROM t", "without quotes"},
  });
}

TEST(Refusal, NamesTheFormsOfOtherEngines) {
  expect_refusals({
      {"SELECT @MAP['a', (1), 'b', 2] FROM t", "cannot be built"},
      {"SELECT @JSON_OBJECT('a' VALUE level) FROM t", "cannot be built"},
      {"SELECT @JSON_ARRAY(abs(level) NULL ON NULL x) FROM t", "cannot be built"},
      {"SELECT 1 FROM t a @LEFT ASOF JOIN t b ON a.ts >= b.ts", "ASOF LEFT JOIN"},
  });
}

TEST(Refusal, IgnoresNoClause) {
  expect_refusals({
      {"SELECT k FROM t @ORDER BY ts", "ORDER BY"},
      {"SELECT k FROM t @LIMIT 5", "LIMIT"},
      {"SELECT k FROM t UNION ALL SELECT k FROM t @OFFSET 5", "OFFSET"},
      {"SELECT @DISTINCT k FROM t", "QUALIFY"},
      {"SELECT k FROM t @FOR UPDATE", "FOR UPDATE"},
      {"SELECT k @INTO u FROM t", "CREATE VIEW"},
      {"SELECT k FROM t @UNION SELECT k FROM t", "UNION ALL"},
      {"SELECT k FROM t @EXCEPT ALL SELECT k FROM t", "NOT EXISTS"},
      {"@WITH RECURSIVE r AS (SELECT k FROM t) SELECT k FROM r", "RECURSIVE"},
      {"SELECT ts FROM t RIGHT JOIN @l USING (k)", "never known to be unmatched"},
      {"SELECT ts FROM t FULL JOIN @l USING (k)", "never known to be unmatched"},
      {"SELECT ts FROM t @NATURAL JOIN l", "USING"},
      {"SELECT k FROM t @TABLESAMPLE system (1)", "WHERE"},
      {"SELECT k FROM @public.t", "schemas"},
      {"SELECT k FROM t WHERE k = (@SELECT k FROM l)", "JOIN it"},
      {"SELECT @upper(DISTINCT k) FROM t", "DISTINCT"},
      {"SELECT k::@varchar(2) FROM t", "no length"},
      {"SELECT @lag(k) OVER (ORDER BY ts DESC) FROM t", "ascending"},
      {"SELECT min(k) OVER (ORDER BY ts ROWS BETWEEN 1 PRECEDING AND 1 @FOLLOWING) FROM t",
       "FOLLOWING"},
      {"SELECT lag(k, @level) OVER (ORDER BY ts) FROM t", "number of rows"},
      {"SELECT k FROM t WINDOW w AS @(ORDER BY ts)", "no function uses"},
      {"SELECT max(k ORDER BY @ts) FROM TUMBLE(t, ts, '1s') GROUP BY window_end", "ORDER BY"},
      {"SELECT k FROM TUMBLE(t, ts, '1s') GROUP BY window_end, @ROLLUP (k)", "ROLLUP"},
      {"CREATE TABLE u (a INT @NOT NULL)", "constraints"},
      {"CREATE TABLE u (a INT, @PRIMARY KEY (a))", "constraints"},
      {"SELECT @ARRAY[1, 2] FROM t", "arrays"},
      {"CREATE VIEW v @WITH (a = 'b') AS SELECT k FROM t", "no options"},
      {"CREATE MATERIALIZED VIEW v AS SELECT k FROM t @WITH NO DATA", "NO DATA"},
      {"@DROP TABLE t", "CREATE TABLE"},
  });
}

TEST(Refusal, ShowsOurSpellingOfOtherEngines) {
  expect_refusals({
      {"CREATE TABLE u (ts TIMESTAMP(3), @WATERMARK FOR ts AS ts)", "event_time = "},
      {"@CREATE SOURCE u (ts TIMESTAMP)", "CREATE TABLE"},
      {"CREATE TABLE u (a INT) WITH (@connector = 'kafka')", "inputs are given"},
      {"CREATE TABLE u (a INT) WITH (@'connector' = 'kafka')", "no quotes"},
      {"SELECT * FROM TABLE(TUMBLE(@TABLE t, DESCRIPTOR(ts), INTERVAL '1' DAY))",
       "--dialect flink"},
      {"SELECT * FROM TUMBLE(@TABLE t, DESCRIPTOR(ts), INTERVAL '1' DAY)", "FROM TUMBLE("},
      {"SELECT count(*) FROM t GROUP BY @tumble(INTERVAL '1 minute')", "FROM TUMBLE("},
      {"SELECT @TUMBLE_START(ts, INTERVAL '1' DAY) FROM t", "window_start"},
      {"SELECT k FROM t @EMIT ON WINDOW CLOSE", "remove it"},
      {"SELECT k FROM t GROUP BY k @EMIT ON WINDOW CLOSE", "remove it"},
      {"SELECT ts FROM t ASOF JOIN @l ON true", "a.ts >= b.ts"},
      {"SELECT a.k FROM t a ASOF /* */ LEFT JOIN @t b ON a.ts <= b.ts", "not after"},
      {"SELECT ts FROM t @ANTI JOIN l ON true", "NOT EXISTS"},
      {"SELECT ts + INTERVAL '10' @MINUTES FROM t", "INTERVAL '10 minutes'"},
      {"SELECT * FROM TUMBLE(t, ts, INTERVAL '10' @MINUTES)", "INTERVAL '10 minutes'"},
      {"SELECT ts + @INTERVAL 10 MINUTE FROM t", "INTERVAL '10 minute'"},
      {"SELECT ts + INTERVAL @'10' FROM t", "'10 minutes'"},
      {"SELECT ts + INTERVAL @'1 month 2 days' FROM t", "one after the other"},
      {"SELECT k FROM @t FOR SYSTEM_TIME AS OF ts", "right side"},
      {"SELECT @`k` FROM t", "double quotes"},
      {"CREATE TABLE u (a INT, @offset INT)", "\"offset\""},
      {"@INSERT INTO l SELECT k FROM t", "MATERIALIZED VIEW"},
  });
}

TEST(Refusal, WhatWouldNeverEnd) {
  expect_refusals({
      {"SELECT @count(*) FROM t", "FROM TUMBLE("},
      {"SELECT k FROM TUMBLE(t, ts, '1s') GROUP BY @k", "add window_start"},
      {"SELECT k FROM @HOP(t, ts, '1s', '2s')", "must feed a GROUP BY"},
      {"SELECT min(@window_end) FROM HOP(t, ts, '1s', '2s') GROUP BY window_end", "until its rows"},
      {"SELECT @rank() OVER (PARTITION BY k ORDER BY level) FROM t", "run the job in Flink"},
      {"SELECT a.k FROM t a JOIN @t b ON a.k = b.k", "no time bound"},
      {"SELECT a.k FROM t a JOIN @t b ON a.ts < b.ts", "one side only"},
      {"SELECT a.k FROM t a JOIN @t b ON a.ts = b.ts OR a.k = b.k", "no time bound"},
      {"SELECT a.k FROM t a JOIN t b ON a.ts = @b.seen", "event_time"},
      {"SELECT a.k FROM t a JOIN t b ON @b.ts BETWEEN a.ts AND a.ts - '1s'", "no two rows"},
      {"SELECT ts FROM l LEFT JOIN @t USING (k)", "stream on the left"},
      {"@SELECT k FROM l", "only lookup tables"},
      {"SELECT k FROM t UNION ALL SELECT @k FROM l", "cannot mix"},
      {"SELECT k FROM TUMBLE(t, ts @+ '1s', '1s')", "passed on unchanged"},
      {"WITH s AS (SELECT window_start s FROM SESSION(t, ts, '1s') GROUP BY 1) "
       "SELECT lag(s) OVER (ORDER BY @s) FROM s",
       "a session may last"},
      {"WITH j AS (SELECT b.ts FROM t a LEFT JOIN t b USING (ts)) SELECT * FROM TUMBLE(j, @ts, "
       "'1s')",
       "LEFT JOIN may leave it NULL"},
  });
}

TEST(Refusal, WindowFunctionsAndSubqueries) {
  expect_refusals({
      {"SELECT @lead(k) OVER (ORDER BY ts) FROM t", "use lag"},
      {"SELECT @ntile(2) OVER (ORDER BY ts) FROM t", "not supported"},
      {"SELECT @row_number() FROM t", "OVER (PARTITION BY"},
      {"SELECT count(*) OVER @() FROM t", "no end"},
      {"SELECT @median(level) OVER (ORDER BY ts) FROM t", "give its frame a start"},
      {"SELECT sum(level) OVER (ORDER BY ts RANGE @5 PRECEDING) FROM t", "INTERVAL"},
      {"SELECT k FROM t WHERE @rank() OVER (ORDER BY ts) = 1", "QUALIFY"},
      {"SELECT k FROM t QUALIFY level @> 1", "WHERE or HAVING"},
      {"SELECT k FROM t a WHERE @EXISTS (SELECT 1 FROM t b WHERE a.k = b.k)", "state_ttl"},
      {"SELECT k FROM t WHERE level > 1 OR @EXISTS (SELECT 1 FROM l)", "joined to by AND"},
      {"SELECT k FROM t WHERE k @NOT IN (SELECT k FROM l)", "NOT EXISTS"},
      {"SELECT (k@).* FROM t", "list its fields"},
      {"SELECT k[1@:2] FROM t", "slices"},
      {"SELECT k::DECIMAL(3, @-1) FROM t", "cannot be negative"},
      {"CREATE TABLE u (id BIGINT GENERATED ALWAYS @AS IDENTITY)", "every row has an id"},
      {"SET state_ttl TO @INTERVAL '1 day'", "remove INTERVAL"},
      {"SELECT a.k FROM t a ASOF JOIN t b ON a.ts >= b.ts AND a.level @< b.level", "to WHERE"},
      {"SELECT e FROM t, @UNNEST(k) AS e", "string_to_array"},
      {"SELECT @date_format(ts, 'y') FROM t", "to_char"},
      {"SET state_ttl = @'soon'", "'1 day'"},
  });
}

TEST(Refusal, Patterns) {
  const auto match = [](std::string_view rest) {
    return fmt::format("SELECT * FROM t MATCH_RECOGNIZE (ORDER BY ts MEASURES count(*) AS n {})",
                       rest);
  };
  expect_refusals({
      {match("PATTERN (@a*) DEFINE a AS true"), "no rows at all"},
      {match("PATTERN (a) DEFINE @b AS true"), "no variable b"},
      {match("PATTERN (@a{20000}) DEFINE a AS true"), "steps"},
      {match("@ALL ROWS PER MATCH PATTERN (a) DEFINE a AS true"), "ONE ROW PER MATCH"},
      {match("PATTERN (a b) DEFINE b AS sum(a.level + @b.level) > 0"), "one pattern variable"},
      {match("PATTERN (a b) DEFINE b AS @median(a.level) > 0"), "count, sum, avg, min and max"},
  });
}

TEST(Refusal, NamesTypesAndOptions) {
  expect_refusals({
      {"SELECT k FROM @tt", "did you mean t?"},
      {"SELECT @uper(k) FROM t", "did you mean upper?"},
      {"SELECT @k FROM t, l", "write l.k"},
      {"SELECT 1 FROM t, @t", "alias"},
      {"SELECT k, @k FROM t", "two columns called k"},
      {"SELECT @k FROM TUMBLE(t, ts, '1s') GROUP BY window_end", "not in GROUP BY"},
      {"SELECT k FROM t WHERE @max(level) > 1", "HAVING"},
      {"SELECT k FROM t WHERE @level", "BOOLEAN"},
      {"SELECT k FROM t WHERE level = @'high'", "not a BIGINT"},
      {"SELECT k @+ 1 FROM t", "cannot take (TEXT, BIGINT)"},
      {"SELECT @ts - seen FROM t", "extract(epoch"},
      {"SELECT date_trunc(@'dow', ts) FROM t", "quarter"},
      {"SELECT date_trunc('day', ts AT TIME ZONE 'UTC') @AT TIME ZONE 'UTC' FROM t", "midnight"},
      {"SELECT TIMESTAMP '2020-01-01' @AT TIME ZONE 'Europe/Berlin' FROM t", "its offset"},
      {"SELECT * FROM TUMBLE(t, ts, @'0s')", "above zero"},
      {"SELECT * FROM TUMBLE(t, ts, '1d', @time_zone => 'localtime')", "unknown time zone"},
      {"SELECT * FROM TUMBLE(t, ts, '7h', @time_zone => 'Europe/Berlin')", "divides a day"},
      {"CREATE VIEW @\"a.b\" AS SELECT k FROM t", "'.' or ':'"},
      {"CREATE VIEW @t AS SELECT k FROM t", "already"},
      {"@SELECT k FROM t; SELECT k FROM t", "only the last"},
      {"CREATE TABLE u (a INT);@", "no output"},
      {"CREATE TABLE u (a @DECIMAL(39, 2))", "38 digits"},
      {"CREATE TABLE u (@a INT) WITH (event_time = 'a')", "must be a TIMESTAMP"},
      {"CREATE TABLE u (a TIMESTAMP) WITH (event_time = 'a', @latenes = '1s')", "mean lateness?"},
      {"CREATE TABLE u (a TIMESTAMP) WITH (event_time = 'a', @lateness = '-1s')", "'10 seconds'"},
      {"CREATE TABLE u (a TIMESTAMP) WITH (event_time = 'a', @lateness = 5)", "quotes"},
      {"CREATE TABLE u (a TIMESTAMP) WITH (@lateness = '1s')", "add event_time"},
      {"CREATE TABLE u (a TIMESTAMP) WITH (@time_unit = 'h')", "'ns'"},
      {"CREATE TABLE u (a TIMESTAMP) WITH (@time_zone = 'Mars/Olympus')", "Europe/Berlin"},
  });
}

}  // namespace
}  // namespace headwater::test

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <limits>

#include "tests/support/query.hpp"

namespace headwater::test {
namespace {

constexpr std::string_view kTable =
    "CREATE TABLE t (ts TIMESTAMP, i BIGINT, x DOUBLE PRECISION, s TEXT, n BIGINT) "
    "WITH (event_time = 'ts');";
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

// On the row (2024-02-29 13:45:30.25, 7, 2.5, 'Zoë x', NULL).
std::string value_of(std::string_view expression, std::string_view settings = "") {
  Query query(fmt::format("{} {} SELECT {} FROM t", settings, kTable, expression));
  query.push({at(1'709'214'330.25), 7, 2.5, "Zoë x", Value()});
  const Lines results = query.finish();
  return query.rejected() == Lines{"error t:1"} && results.empty() ? "fails" : results.at(0);
}

void expect_values(std::initializer_list<std::pair<const char*, const char*>> cases) {
  for (const auto& [expression, value] : cases)
    EXPECT_EQ(value_of(expression), value) << expression;
}

TEST(Expression, Arithmetic) {
  expect_values({{"i + 1, i - 10, i * -3, i / 2, -i / 2, -i % 4, i ^ 2", "8,-3,-21,3,-3,-3,49"},
                 {"i / 2.0, x * i, x % 1, -x, i + '1'", "3.5,17.5,0.5,-2.5,8"},
                 {"i & 5, i | 8, i # 1, ~i, i << 2, i >> 1", "5,15,6,-8,28,3"},
                 {"i + n, n / 0, -n, i + NULL", "NULL,NULL,NULL,NULL"},
                 {"-9223372036854775808 % (6 - i), 3000000000 + i", "0,3000000007"},
                 {"9223372036854775807 + i", "fails"},
                 {"-9223372036854775807 - i", "fails"},
                 {"4611686018427387904 * i", "fails"},
                 {"-9223372036854775808 / (6 - i)", "fails"},
                 {"abs(-9223372036854775801 - i)", "fails"},
                 {"i / 0", "fails"},
                 {"i % 0", "fails"},
                 {"x / 0", "fails"},
                 {"x * 1e308", "fails"}});
}

TEST(Expression, KindsOfJson) {
  expect_values(
      {{"'{}' IS JSON OBJECT a, '[]' IS JSON OBJECT b, s IS JSON OBJECT c", "true,false,false"},
       {"'[]' IS JSON ARRAY a, '1' IS NOT JSON ARRAY b", "true,true"},
       {"'1' IS JSON SCALAR a, '[]' IS JSON SCALAR b, s IS JSON SCALAR c", "true,false,false"},
       {"'1' IS JSON VALUE a, s IS JSON b", "true,false"}});
}

TEST(Expression, Maths) {
  expect_values(
      {{"round(x) a, round(-x) b, ceil(x), floor(x), trunc(-x)", "3,-3,3,2,-2"},
       {"round(1.005, 2) a, round(1250, -2) b, trunc(0.29, 2), round(x, 999) c",
        "1.01,1300,0.29,2.5"},
       {"round((x / 3)::numeric, 2), sign(-i), abs(-x), mod(i, 4)", "0.83,-1,2.5,3"},
       {"sqrt(i + 9), power(2, i), log(100) a, log(2, 8) b, ln(1), exp(0)", "4,128,2,3,0,1"},
       {"degrees(pi()), cos(0), isnan('NaN'::float8)", "180,1,true"},
       {"sqrt(-x)", "fails"},
       {"ln(i - 7)", "fails"},
       {"(-x) ^ 0.5", "fails"},
       {"asin(x)", "fails"}});
}

TEST(Expression, NullRules) {
  expect_values(
      {{"n > 1 AND false, n > 1 AND true, n > 1 OR true, n > 1 OR false, NOT n > 1",
        "false,NULL,true,NULL,NULL"},
       {"n IS NULL, i IS NOT NULL, NULL IS NULL, n = n", "true,true,true,NULL"},
       {"n > 1 IS TRUE, n > 1 IS NOT FALSE, n > 1 IS UNKNOWN, i > 9 IS FALSE",
        "false,true,true,true"},
       {"n IS DISTINCT FROM i, n IS NOT DISTINCT FROM NULL, i IS DISTINCT FROM 7",
        "true,true,false"},
       {"i IN (1, 7), i IN (1, n), i IN (7, NULL), i NOT IN (1, NULL), n IN (1), x IN (1, 2.5)",
        "true,NULL,true,NULL,NULL,true"},
       {"i BETWEEN 7 AND 8, i BETWEEN 9 AND 1, i BETWEEN SYMMETRIC 9 AND 1, i NOT BETWEEN n AND 6",
        "true,false,true,true"},
       {"coalesce(n, NULL, x), nullif(i, 7), nullif(i, n), greatest(n, i, x), least(i, n, x)",
        "2.5,NULL,7,7,2.5"},
       {"CASE WHEN n > 1 THEN 'a' WHEN i > 1 THEN s END, CASE i WHEN 1 THEN 1 END", "Zoë x,NULL"},
       {"concat(s, n, i), s || n, concat_ws('-', n, i, '', s), NULL",
        "Zoë x7,NULL,7--Zoë x,NULL"}});
}

TEST(Expression, BranchesNotReachedCannotFail) {
  expect_values({{"i = 0 AND 1 / 0 > 1, i = 7 OR i / 0 > 1, coalesce(i, i / 0)", "false,true,7"},
                 {"CASE WHEN i = 7 THEN 1 WHEN i / 0 > 1 THEN 2 ELSE 1 / 0 END", "1"},
                 {"coalesce(i / 0, 1)", "fails"},
                 {"i / 0 IS NULL", "fails"}});
}

TEST(Expression, Text) {
  expect_values(
      {{"length(s), octet_length(s), upper(s), lower('ÄB'), reverse(s)", "5,6,ZOË X,äb,x ëoZ"},
       {"substring(s FROM 2 FOR 2), substr(s, 0, 2), left(s, -2), right(s, 3)", "oë,Z,Zoë,ë x"},
       {"position(' ' IN s), strpos(s, 'q'), replace(s, 'ë', 'ee'), s || i", "4,0,Zoee x,Zoë x7"},
       {"trim('  a '), trim(BOTH 'Zx ' FROM s) b, rtrim('aëë', 'ë'), ltrim(s, 'oZ')", "a,oë,a,ë x"},
       {"lpad(s, 8, 'ëb'), rpad(s, 2), repeat('ab', 2)", "ëbëZoë x,Zo,abab"},
       {"split_part('a/b/c', '/', 2) a, split_part('a/b', '/', -1) b, split_part(s, '/', 2) c",
        "b,b,"},
       {"s LIKE 'Zo_ %', s LIKE 'z%', s ILIKE 'zOË%', s NOT LIKE '%x', '' LIKE '%'",
        "true,false,true,false,true"},
       {"'a%' LIKE 'a\\%', 'ab' LIKE 'a\\%', 'a_\\' LIKE 'a!_\\' ESCAPE '!'", "true,false,true"},
       {"repeat('a', 3000) LIKE repeat('%a', 200) || 'b'", "false"},
       {"s < 'a', s IN ('a', 'Zoë x'), starts_with(s, 'Zo')", "true,true,true"},
       {"s LIKE 'a\\'", "fails"},
       {"repeat(s, 3000000)", "fails"},
       {"lpad(s, 9223372036854775807)", "fails"}});
}

TEST(Expression, Casts) {
  expect_values(
      {{"x::bigint, 3.5::int, i::text, x::text y, ' 12 '::bigint", "2,4,7,2.5,12"},
       {"'yes'::boolean, i::boolean, true::int, '\\x41ff'::bytea::text", "true,true,1,\\x41ff"},
       {"ts::text", "2024-02-29T13:45:30.250000Z"},
       {"TIMESTAMP '1970-01-02', '1970-01-01T01:00:01.5+01:00'::timestamp", "86400,1.5"},
       {"TIMESTAMP '1969-12-31 23:59', '1970-01-01 00:00:02Z'::timestamptz", "-60,2"},
       {"s::bigint", "fails"},
       {"s::timestamp", "fails"},
       {"(x * 1e30)::bigint", "fails"}});
}

TEST(Expression, Time) {
  const std::pair<const char*, const char*> fields[] = {{"year", "2024"},
                                                        {"quarter", "1"},
                                                        {"month", "2"},
                                                        {"week", "9"},
                                                        {"day", "29"},
                                                        {"dow", "4"},
                                                        {"doy", "60"},
                                                        {"hour", "13"},
                                                        {"minute", "45"},
                                                        {"second", "30.25"},
                                                        {"milliseconds", "30250"},
                                                        {"epoch", "1709214330.25"}};
  for (const auto& [field, value] : fields) {
    EXPECT_EQ(value_of(fmt::format("extract({} FROM ts)", field)), value) << field;
  }
  expect_values(
      {{"date_trunc('week', ts)::text", "2024-02-26T00:00:00Z"},
       {"date_trunc('quarter', ts)::text", "2024-01-01T00:00:00Z"},
       {"date_trunc('day', ts, 'Asia/Kolkata')::text", "2024-02-28T18:30:00Z"},
       {"date_trunc('hour', to_timestamp(-1)), date_part('minute', to_timestamp(-0.5))",
        "-3600,59"},
       {"date_bin('15 min', ts, '2000-01-01')::text", "2024-02-29T13:45:00Z"},
       {"extract(week FROM TIMESTAMP '2021-01-03'), date_part('isoyear', '2021-01-03')", "53,2020"},
       {"extract(hour FROM ts AT TIME ZONE 'America/New_York')", "8"},
       {"(ts + INTERVAL '1 day' - '00:45:30.25')::text", "2024-03-01T13:00:00Z"},
       {"extract(epoch FROM i * INTERVAL '2' MINUTE - INTERVAL '-1:30' / 2)", "3540"},
       {"ts - '2024-02-29' > INTERVAL '13 hours', ts > '2025-01-01'", "true,false"},
       {"ts + INTERVAL '36500 days' * 90", "fails"},
       {"to_timestamp(x * 1e15)", "fails"}});
}

// Each value is PostgreSQL's. tests/system/postgres asks it about many more.
TEST(Expression, CornersOfPostgres) {
  expect_values(
      {{"substring('abc123' FROM '1') a, substring(s FROM '1') b, substr(s, '3')", "1,NULL,ë x"},
       {"extract(epoch FROM INTERVAL '1:30.5') a, extract(epoch FROM INTERVAL '1:30')",
        "90.5,5400"},
       {"concat(true, i > 9), s || true, 'tr'::boolean, 'of'::boolean", "tf,Zoë xtrue,true,false"},
       {"1e15::text, (x * 1e14)::text", "1e+15,250000000000000"},
       {R"('a\\\101'::bytea::text, '\x41 42'::bytea)", "\\x615c41,AB"},
       {"'-Infinity'::float8 ^ x", "fails"}});
}

TEST(Expression, AnIntervalKeepsItsDaysApartFromItsHours) {
  const auto days_and_hours = [](std::string_view interval, std::string_view in_a_view = "NULL") {
    Query query(
        fmt::format("{0} SELECT extract(day FROM {1}) d, extract(hour FROM {1}) h FROM "
                    "(SELECT *, {2} AS passed FROM t) u",
                    kTable, interval, in_a_view));
    query.push({at(36 * 3600), 36, 2.5, "1 day 25 hours", Value()});
    return query.finish().at(0);
  };
  EXPECT_EQ(days_and_hours("INTERVAL '36 hours'"), "0,36");
  EXPECT_EQ(days_and_hours("INTERVAL '1.5 days'"), "1,12");
  EXPECT_EQ(days_and_hours("INTERVAL '2' DAY - INTERVAL '1 hour'"), "2,-1");
  EXPECT_EQ(days_and_hours("i * INTERVAL '1 hour'"), "0,36");
  EXPECT_EQ(days_and_hours("s::interval"), "1,25");
  EXPECT_EQ(days_and_hours("ts - to_timestamp(0)"), "1,12");
  EXPECT_EQ(days_and_hours("ts - to_timestamp(0) + INTERVAL '20 hours'"), "1,32");
  EXPECT_EQ(days_and_hours("passed", "i * INTERVAL '1 hour'"), "0,36");
  EXPECT_EQ(days_and_hours("passed", "ts - to_timestamp(0)"), "1,12");
}

TEST(Expression, SetTimezone) {
  const std::pair<const char*, const char*> cases[] = {
      {"TIMESTAMP '1970-01-01 09:00:01', TIMESTAMP '1970-01-01 09:00:01Z'", "1,32401"},
      {"ts = '2024-02-29 22:45:30.25', ('1970-01-01 09:0' || i)::timestamp", "true,420"},
      {"extract(hour FROM ts) a, extract(epoch FROM ts)", "22,1709214330.25"},
      {"date_trunc('day', ts)::text", "2024-02-28T15:00:00Z"},
      {"extract(hour FROM ts AT TIME ZONE 'America/New_York')", "8"},
      {"ts AT TIME ZONE 'America/New_York' = '2024-02-29 08:45:30.25'", "true"}};
  for (const auto& [expression, value] : cases) {
    EXPECT_EQ(value_of(expression, "SET timezone = 'Asia/Tokyo';"), value) << expression;
  }
  EXPECT_EQ(value_of("extract(hour FROM ts)", "SET TIME ZONE 'Asia/Tokyo';"), "22");
  EXPECT_EQ(value_of("extract(hour FROM ts)", "SET TIME ZONE 'Asia/Tokyo'; SET timezone TO utc;"),
            "13");
}

TEST(Expression, SetTimezoneIsTheDefaultOfLaterTablesAndWindows) {
  const auto start_of = [](std::string_view window) {
    Query query(
        fmt::format("CREATE TABLE before (k TEXT); SET timezone = 'Asia/Tokyo'; {} "
                    "SELECT window_start FROM TUMBLE(t, ts, {})",
                    kTable, window));
    EXPECT_EQ(query->table_option("before", "time_zone"), "UTC");
    EXPECT_EQ(query->table_option("t", "time_zone"), "Asia/Tokyo");
    query->close_source(query.source("before"));
    query.push({at(1), 0, 0.0, "", 0});
    return query.finish().at(0);
  };
  EXPECT_EQ(start_of("'1 day'"), "-32400");
  EXPECT_EQ(start_of("'1 day', time_zone => 'UTC'"), "0");
  EXPECT_EQ(start_of("'7 minutes'"), "0");
}

// Comparisons with constants have code of their own, which must agree with the general kind.
TEST(Expression, ConstantsCompareAsColumnsDo) {
  constexpr auto kMost = std::numeric_limits<std::int64_t>::max();
  const std::vector<std::vector<Value>> rows{{at(1), -kMost - 1, -kInfinity, "", 0},
                                             {at(2), -5, -0.0, "", 0},
                                             {at(3), 0, 0.0, "", 0},
                                             {at(4), 5, 5.0, "", 0},
                                             {at(5), kMost, kInfinity, "", 0},
                                             {at(6), 4, kNan, "", 0},
                                             {at(7), Value(), Value(), "", 0}};
  const auto run = [&](const std::string& test) {
    Query query(fmt::format("{0} SELECT ts, {1} FROM t UNION ALL SELECT ts, NULL FROM t WHERE {1}",
                            kTable, test));
    query.push(query.source(), rows);
    return query.finish();
  };
  for (const char* column : {"i", "x"}) {
    for (const char* comparison : {"=", "<>", "<", "<=", ">", ">="}) {
      for (const char* limit : {"-5", "0", "5", "9223372036854775807", "-9223372036854775808"}) {
        EXPECT_EQ(run(fmt::format("{} {} {}", column, comparison, limit)),
                  run(fmt::format("{} {} n + {}", column, comparison, limit)))
            << column << comparison << limit;
      }
    }
  }
}

TEST(Expression, EachRowOfABatchGoesItsOwnWay) {
  Query query(
      fmt::format("{} SELECT CASE WHEN i < 0 THEN s WHEN n > 0 THEN (10 / i)::text END, 'k' FROM t "
                  "WHERE s <> 'skip' AND (x IS NULL OR 1 / x > 0)",
                  kTable));
  query.push(query.source(), {{at(1), 5, 1.0, "a", 1},
                              {at(2), 0, 1.0, "skip", 1},
                              {at(3), -1, Value(), "b", 1},
                              {at(4), 0, 1.0, "c", 1},
                              {at(5), 1, 0.0, "d", 1},
                              {at(6), 0, 1.0, "e", Value()}});
  EXPECT_EQ(query.finish(), (Lines{"2,k", "b,k", "NULL,k"}));
  Lines rejected = query.rejected();
  std::sort(rejected.begin(), rejected.end());
  EXPECT_EQ(rejected, (Lines{"error t:4", "error t:5"}));
}

}  // namespace
}  // namespace headwater::test

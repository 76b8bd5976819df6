// The C++ binding.

#include <gtest/gtest.h>

#include <algorithm>
#include <headwater.hpp>

namespace {

using headwater::Time;
using std::chrono::seconds;

constexpr std::string_view kTable =
    "CREATE TABLE t (ts TIMESTAMP, name TEXT, x DOUBLE PRECISION) WITH (event_time = 'ts');";
constexpr std::string_view kWindow =
    " FROM TUMBLE(t, ts, INTERVAL '10 seconds') GROUP BY window_start";

std::string sql(std::string_view select, std::string_view from = " FROM t") {
  return std::string(kTable).append(select).append(from);
}

void push_three_rows(headwater::Pipeline& pipeline) {
  const headwater::Source source = pipeline.open_source("t");
  pipeline.push(source, {Time(seconds(1)), "a", 4.0});
  pipeline.push(source, {Time(seconds(2)), std::nullopt, -1.0});
  pipeline.push(source, {Time(seconds(3)), std::string("c"), std::optional<double>()});
  pipeline.finish();
}

TEST(Cpp, ThrowsErrorsWithTheirCode) {
  try {
    const headwater::Pipeline pipeline("SELEC");
    FAIL();
  } catch (const headwater::Error& error) {
    EXPECT_EQ(error.code(), HEADWATER_INVALID_SQL);
    EXPECT_NE(std::string(error.what()).find("SELEC"), std::string::npos);
  }
  EXPECT_THROW(headwater::Value("text").integer(), headwater::Error);
  EXPECT_THROW(headwater::Pipeline(sql("SELECT x"), {{"provenanse", "off"}}), headwater::Error);
}

TEST(Cpp, AnExplanationOutlivesItsPipeline) {
  const headwater::Explanation why = [] {
    headwater::Pipeline pipeline(sql("SELECT sum(x) AS total", kWindow));
    push_three_rows(pipeline);
    EXPECT_EQ(pipeline.pull().value().at(0, "total").real(), 3);
    return pipeline.why(0);
  }();
  EXPECT_EQ(why.result().id(), "result:1");
  ASSERT_EQ(why.inputs().size(), 3U);
  EXPECT_EQ(why.inputs()[0]["name"].string(), "a");
  EXPECT_TRUE(why.inputs()[1]["name"].is_null());
  EXPECT_EQ(why.inputs()[2].time(), Time(seconds(3)));
}

TEST(Cpp, PushesColumns) {
  headwater::ColumnBuilder times(HEADWATER_TIMESTAMP), names(HEADWATER_TEXT), xs(HEADWATER_DOUBLE);
  for (int row = 0; row < 3; ++row) {
    times.add(Time(seconds(row)));
    names.add(std::string(row, 'n'));
    xs.add(row * 0.5);
  }
  const headwater_column columns[] = {times.column(), names.column(), xs.column()};
  headwater::Pipeline pipeline(sql("SELECT name", " FROM t WHERE x = 1"));
  EXPECT_EQ(pipeline.push_batch(pipeline.open_source("t"), {3, 3, columns}), 3U);
  EXPECT_EQ(pipeline.pull().value().at(0, 0).string(), "nn");
}

TEST(Cpp, GeneratedColumnsAreLeftOutOrIgnored) {
  headwater::Pipeline pipeline(
      "CREATE TABLE t (ts TIMESTAMP GENERATED ALWAYS AS (to_timestamp(n)) STORED, n BIGINT)"
      "WITH (event_time = 'ts'); SELECT ts FROM t");
  EXPECT_EQ(pipeline.table_option("t", "ts.generated"), "true");
  EXPECT_EQ(pipeline.table_option("t", "n.generated"), "false");
  const headwater::Source source = pipeline.open_source("t");
  pipeline.push(source, {1});
  pipeline.push(source, {Time(seconds(99)), 2});
  const std::int64_t numbers[] = {3, 4, 5, 6};
  const headwater_column given[] = {{HEADWATER_BIGINT, 0, numbers}};
  EXPECT_EQ(pipeline.push_batch(source, {2, 1, given}), 2U);
  const headwater_column all[] = {{}, {HEADWATER_BIGINT, 0, numbers + 2}};
  EXPECT_EQ(pipeline.push_batch(source, {2, 2, all}), 2U);
  EXPECT_THROW(pipeline.push(source, {7, 7, 7}), headwater::Error);

  std::vector<std::int64_t> times;
  while (const auto results = pipeline.pull()) {
    for (std::size_t row = 0; row < results->size(); ++row) {
      EXPECT_EQ(results->at(row, "ts").time(), results->time(row));
      times.push_back(results->time(row).time_since_epoch() / seconds(1));
    }
  }
  EXPECT_EQ(times, (std::vector<std::int64_t>{1, 2, 3, 4, 5, 6}));
}

TEST(Cpp, TheDialectIsAnOption) {
  constexpr std::string_view kFlink =
      "CREATE TABLE t (ts TIMESTAMP(3), n BIGINT, WATERMARK FOR ts AS ts);"
      "SELECT `n` / 2 AS half FROM t";
  headwater::Pipeline pipeline(kFlink, {{"dialect", "flink"}});
  pipeline.push(pipeline.open_source("t"), {Time(), 8});
  EXPECT_EQ(pipeline.pull().value().at(0, "half").integer(), 4);
  EXPECT_THROW(headwater::Pipeline(kFlink, {{"dialect", "headwater"}}), headwater::Error);
  EXPECT_THROW(headwater::Pipeline(sql("SELECT x"), {{"dialect", "oracle"}}), headwater::Error);
}

TEST(Cpp, ALambdaThatThrowsRejectsItsRowAlone) {
  headwater::Options options;
  options.scalar("label", [](std::optional<std::string_view> name, double x) {
    if (x < 0) throw std::domain_error("negative");
    return std::string(name.value_or("?")) + "!";
  });
  headwater::Pipeline pipeline(sql("SELECT label(name, x)"), options);
  push_three_rows(pipeline);

  std::vector<std::string> labels;
  while (const auto results = pipeline.pull()) {
    for (std::size_t row = 0; row < results->size(); ++row) {
      labels.emplace_back(results->at(row, 0).is_null() ? "NULL" : results->at(row, 0).string());
    }
  }
  EXPECT_EQ(labels, (std::vector<std::string>{"a!", "NULL"}));
  const auto rejections = pipeline.pull_rejections();
  ASSERT_EQ(rejections.size(), 1U);
  EXPECT_EQ(headwater::to_string(rejections[0].inputs[0]), "t:2");
  EXPECT_NE(headwater::view(rejections[0].message).find("negative"), std::string::npos);
}

TEST(Cpp, AnAggregateGetsItsGroupAndIsReleased) {
  const auto captured = std::make_shared<int>();
  {
    headwater::Options options;
    options.aggregate("spread", [captured](const std::vector<double>& xs) {
      const auto [least, most] = std::minmax_element(xs.begin(), xs.end());
      return *most - *least + 100 * static_cast<double>(xs.size());
    });
    headwater::Pipeline pipeline(sql("SELECT spread(x)", kWindow), options);
    push_three_rows(pipeline);
    EXPECT_EQ(pipeline.pull().value().at(0, 0).real(), 205);
  }
  EXPECT_EQ(captured.use_count(), 1);
}

TEST(Cpp, FramesCarryAFeedToAnotherReader) {
  headwater::Feed feed;
  auto frames = headwater::Reader::attach(feed);
  headwater::Pipeline pipeline(sql("SELECT count(*) AS n", kWindow), {}, &feed);
  push_three_rows(pipeline);

  auto reader = headwater::Reader::of_frames();
  while (const auto frame = frames.next_frame(seconds(0))) {
    reader.put_frame(headwater::view(frame->bytes));
  }
  std::int64_t count = 0;
  std::size_t expired = 0;
  for (auto events = reader.next(seconds(0)); !events.empty(); events = reader.next(seconds(0))) {
    for (const headwater::Event event : events) {
      if (event.kind() == HEADWATER_EVENT_RESULT)
        count = event.explanation().result()["n"].integer();
      if (event.kind() == HEADWATER_EVENT_EXPIRED) expired += event.rows().size();
    }
  }
  EXPECT_EQ(count, 3);
  EXPECT_EQ(expired, 3U);
}

}  // namespace

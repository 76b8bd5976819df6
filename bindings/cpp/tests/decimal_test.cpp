// DECIMAL cells through pipelines, trackers, Arrow and the feed.

#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <headwater.hpp>

#include "capi/src/arrow/abi.hpp"

namespace headwater::test {
namespace {

using Texts = std::vector<std::string>;

constexpr std::string_view kSales =
    "CREATE TABLE sales (ts TIMESTAMP, price DECIMAL(6, 2)) WITH (event_time = 'ts');"
    "SELECT price FROM sales";

std::string spelling(Value cell) {
  return cell.is_null() ? "NULL" : std::string(cell.decimal().digits);
}

Texts prices(Pipeline& pipeline) {
  Texts all;
  while (const auto results = pipeline.pull()) {
    for (std::size_t row = 0; row < results->size(); ++row) {
      all.push_back(spelling(results->at(row, "price")));
    }
  }
  return all;
}

TEST(Decimal, ATableRoundsRowsAndBatchesToItsScale) {
  Pipeline pipeline(kSales);
  const headwater_field field = pipeline.streams()[0].columns()[1];
  EXPECT_EQ(field.type, headwater_type{HEADWATER_DECIMAL});
  EXPECT_EQ(HEADWATER_PRECISION(field), 6U);
  EXPECT_EQ(HEADWATER_SCALE(field), 2U);

  const Source sales = pipeline.open_source("sales");
  pipeline.push(sales, {Time(), Decimal{"-12.5"}});
  ColumnBuilder times(HEADWATER_TIMESTAMP), cells(HEADWATER_DECIMAL);
  for (const Value cell : {Value(Decimal{"3.006"}), Value(), Value(Decimal{"-0.001"})}) {
    times.add(Time());
    cells.add(cell);
  }
  const headwater_column columns[] = {times.column(), cells.column()};
  EXPECT_EQ(pipeline.push_batch(sales, {3, 2, columns}), 3U);
  EXPECT_EQ(prices(pipeline), (Texts{"-12.50", "3.01", "NULL", "0.00"}));
  EXPECT_THROW(pipeline.push(sales, {Time(), 1.5}), Error);
}

TEST(Decimal, WhatDoesNotFitIsRejectedAndCanBePrinted) {
  Pipeline pipeline(kSales);
  const Source sales = pipeline.open_source("sales");
  const Texts refused{"9999.999", "cheap", "+099999."};
  for (const std::string& price : refused) pipeline.push(sales, {Time(), Decimal{price}});
  pipeline.push(sales, {Time(), Decimal{"9999.99"}});
  EXPECT_EQ(prices(pipeline), Texts{"9999.99"});
  const auto rejections = pipeline.pull_rejections();
  ASSERT_EQ(rejections.size(), refused.size());
  for (std::size_t i = 0; i < refused.size(); ++i) {
    EXPECT_EQ(rejections[i].reason, headwater_reason{HEADWATER_REASON_MALFORMED});
    const std::string printed = to_text(pipeline.rejected_row(i).value());
    EXPECT_NE(printed.find(refused[i]), std::string::npos) << printed;
  }
}

TEST(Decimal, ATrackerTakesOnlyTheCanonicalSpelling) {
  Tracker tracker;
  for (const unsigned digits : {0U, HEADWATER_DIGITS(39, 0), HEADWATER_DIGITS(2, 3)}) {
    EXPECT_THROW(tracker.view("v", {{"price", HEADWATER_DECIMAL, digits}}), Error) << digits;
  }
  const Source list =
      tracker.table("list", {{"price", HEADWATER_DECIMAL, HEADWATER_DIGITS(6, 2)}}, "");
  for (const char* price : {"1.5", "1.500", "01.50", "-0.00", "10000.00", "", "cheap"}) {
    EXPECT_THROW(tracker.input(list, {Decimal{price}}), Error) << price;
  }
  EXPECT_TRUE(tracker.input(list, {Decimal{"1.50"}}));
}

TEST(Decimal, ATrackersCheckpointAndExportKeepTheDigits) {
  const std::vector<Field> columns{{"price", HEADWATER_DECIMAL, HEADWATER_DIGITS(6, 2)}};
  const auto expect_ancestry = [&](Tracker& tracker, const Handle& step) {
    const auto result =
        tracker.emit(tracker.output("totals", columns), Time(), {Decimal{"0.00"}}, {step});
    const Explanation why = tracker.why(result.handle);
    ASSERT_EQ(why.steps().size(), 1U);
    ASSERT_EQ(why.inputs().size(), 1U);
    EXPECT_EQ(spelling(why.steps()[0]["price"]), "-25.00");
    EXPECT_EQ(spelling(why.inputs()[0]["price"]), "-12.50");
    EXPECT_EQ(why.inputs()[0].stream().columns()[0].reserved, HEADWATER_DIGITS(6, 2));
  };
  Tracker first;
  const Handle input = first.input(first.table("list", columns, ""), {Decimal{"-12.50"}});
  const Handle step =
      first.derive(first.view("doubled", columns), Time(), {Decimal{"-25.00"}}, {input});

  Tracker restored;
  expect_ancestry(restored, restored.restore(first.save({step}).bytes()).handles.at(0));
  EXPECT_THROW(
      restored.table("list", {{"price", HEADWATER_DECIMAL, HEADWATER_DIGITS(6, 3)}}, "", 1), Error);

  Tracker other;
  other.table("list", columns, "", 1);
  other.view("doubled", columns);
  expect_ancestry(other, other.import_ancestry(first.export_ancestry({step}), 1).at(0));
}

// Pushes a row whose price is one Arrow cell of this format.
template <class Units>
void push_arrow(Pipeline& pipeline, Source sales, const char* format, Units units) {
  const std::int64_t time = 0;
  const void* buffers[][2] = {{nullptr, nullptr}, {nullptr, &time}, {nullptr, &units}};
  const auto keep = [](auto*) {};
  ArrowSchema ts{.format = "tsu:", .name = "ts", .release = keep};
  ArrowSchema price{.format = format, .name = "price", .release = keep};
  ArrowArray times{.length = 1, .n_buffers = 2, .buffers = buffers[1], .release = keep};
  ArrowArray cells{.length = 1, .n_buffers = 2, .buffers = buffers[2], .release = keep};
  ArrowSchema* fields[] = {&ts, &price};
  ArrowArray* columns[] = {&times, &cells};
  const ArrowSchema schema{.format = "+s", .n_children = 2, .children = fields, .release = keep};
  const ArrowArray array{.length = 1,
                         .n_buffers = 1,
                         .n_children = 2,
                         .buffers = buffers[0],
                         .children = columns,
                         .release = keep};
  EXPECT_EQ(pipeline.push_arrow(sales, schema, array), 1U) << format;
}

using Words = std::array<std::int64_t, 2>;  // a decimal128, low word first

TEST(Decimal, ArrowsDecimalsAndIntegersAreTaken) {
  Pipeline pipeline(kSales);
  const Source sales = pipeline.open_source("sales");
  push_arrow(pipeline, sales, "d:9,3", Words{-12506, -1});
  push_arrow(pipeline, sales, "d:38,19,128", Words{0, 1});
  push_arrow(pipeline, sales, "d:9,1,32", std::int32_t{-15});
  push_arrow(pipeline, sales, "d:18,0,64", std::int64_t{7});
  push_arrow(pipeline, sales, "c", std::int8_t{-8});
  push_arrow(pipeline, sales, "L", UINT64_MAX);
  EXPECT_EQ(prices(pipeline), (Texts{"-12.51", "1.84", "-1.50", "7.00", "-8.00"}));
  EXPECT_EQ(pipeline.pull_rejections().size(), 1U);
  for (const char* format : {"d:", "d:9", "d:9,-1", "d:9,39", "d:9,2,256", "g"}) {
    EXPECT_THROW(push_arrow(pipeline, sales, format, Words{}), Error) << format;
  }
}

TEST(Decimal, ResultsLeaveAsDecimal128) {
  Pipeline pipeline(kSales);
  pipeline.push(pipeline.open_source("sales"), {Time(), Decimal{"-12.5"}});
  ArrowSchema schema{};
  ArrowArray array{};
  pipeline.pull().value().to_arrow(schema, array);
  EXPECT_STREQ(schema.children[0]->format, "d:6,2");
  EXPECT_EQ(*static_cast<const Words*>(array.children[0]->buffers[1]), (Words{-1250, -1}));
  schema.release(&schema);
  array.release(&array);
}

// Runs a query with a step, and checks what the reader that `follow` gives makes of its feed.
template <class Follow>
void expect_on_feed(Feed& feed, Follow follow) {
  {
    Pipeline pipeline(R"(
      CREATE TABLE sales (ts TIMESTAMP, price DECIMAL(6, 2)) WITH (event_time = 'ts');
      CREATE VIEW sums AS SELECT sum(price) AS price, window_time
        FROM TUMBLE(sales, ts, INTERVAL '1 second') GROUP BY window_time;
      SELECT max(price) AS price FROM TUMBLE(sums, window_time, INTERVAL '1 minute')
        GROUP BY window_start)",
                      {}, &feed);
    const Source sales = pipeline.open_source("sales");
    for (const Value price : {Value(Decimal{"-12.5"}), Value(), Value(Decimal{"2"})}) {
      pipeline.push(sales, {Time(), price});
    }
    pipeline.finish();
    ASSERT_TRUE(feed.drain());
  }
  Reader reader = follow();
  Texts seen;
  for (bool has_ended = false; !has_ended;) {
    const Events events = reader.next(std::chrono::seconds(30));
    ASSERT_FALSE(events.empty());
    for (const Event event : events) {
      has_ended = event.kind() == HEADWATER_EVENT_END;
      if (event.kind() != HEADWATER_EVENT_RESULT) continue;
      const ExplanationView why = event.explanation();
      seen.push_back(spelling(why.result()["price"]));
      for (const Row step : why.steps()) seen.push_back(spelling(step["price"]));
      for (const Row input : why.inputs()) seen.push_back(spelling(input["price"]));
      EXPECT_EQ(why.inputs()[0].stream().columns()[1].reserved, HEADWATER_DIGITS(6, 2));
    }
  }
  EXPECT_EQ(seen, (Texts{"-10.50", "-10.50", "-12.50", "NULL", "2.00"}));
}

TEST(Decimal, FramesOfEitherVersionKeepTheType) {
  for (const char* version : {"1", "2"}) {
    Feed feed;
    Reader frames = Reader::attach(feed, {{"frame_version", version}});
    expect_on_feed(feed, [&] {
      Reader reader = Reader::of_frames();
      while (const auto frame = frames.next_frame(Duration())) reader.put_frame(view(frame->bytes));
      return reader;
    });
  }
}

TEST(Decimal, AReaderRefusesACellThatIsNoNumber) {
  for (const char* version : {"1", "2"}) {
    Feed feed;
    Reader frames = Reader::attach(feed, {{"frame_version", version}});
    Tracker tracker({}, &feed);
    const Source list =
        tracker.table("list", {{"price", HEADWATER_DECIMAL, HEADWATER_DIGITS(6, 2)}}, "");
    const Handle input = tracker.input(list, {Decimal{"-12.50"}});
    tracker.emit(tracker.output("seen", {{"n", HEADWATER_BIGINT}}), Time(), {1}, {input});
    tracker.finish();

    Reader reader = Reader::of_frames();
    try {
      while (const auto frame = frames.next_frame(Duration())) {
        std::string bytes(view(frame->bytes));
        if (const auto at = bytes.find("-12.50"); at != std::string::npos) bytes[at] = 'x';
        reader.put_frame(bytes);
        while (!reader.next(Duration()).empty()) continue;
      }
      ADD_FAILURE() << "version " << version << " took it";
    } catch (const Error& error) {
      EXPECT_NE(std::string(error.what()).find("no number"), std::string::npos) << error.what();
    }
  }
}

TEST(Decimal, AJournalKeepsTheType) {
  std::string directory = testing::TempDir() + "decimal-XXXXXX";
  ASSERT_NE(mkdtemp(directory.data()), nullptr);
  {
    Feed feed;
    feed.journal(directory);
    expect_on_feed(feed, [&] { return Reader::open(directory); });
    Journal journal(directory);
    EXPECT_EQ(spelling(journal.why("result:1").inputs()[0]["price"]), "-12.50");
  }
  std::filesystem::remove_all(directory);
}

}  // namespace
}  // namespace headwater::test

// Printing from pipelines, journals and readers.

#include <gtest/gtest.h>

#include <algorithm>

#include "bindings/cpp/tests/two_levels.hpp"
#include "tests/support/scratch.hpp"

namespace headwater::test {
namespace {

struct Printed {
  explicit Printed(std::string_view format)
      : printer(
            [this](std::string_view piece) {
              all += piece;
              largest_piece = std::max(largest_piece, piece.size());
            },
            {{"format", format}}) {}

  std::string all;
  std::size_t largest_piece = 0;
  Printer printer;
};

TEST(Printer, WritesAnExplanationAsTheCommandDoes) {
  Pipeline pipeline(kTwoLevels);
  fill_two_levels(pipeline, 1, 1);
  ASSERT_TRUE(pipeline.pull());
  const Explanation why = pipeline.why(0);
  EXPECT_EQ(to_text(why), R"(peaks:1  1970-01-01T00:00:09.999999Z  peak=0
  from 1 input, by 1 step
  └─ sums#1  1970-01-01T00:00:09.999999Z  name="é" total=0 window_time=1970-01-01T00:00:09.999999Z
     └─ t.3:1  1970-01-01T00:00:00Z  name="é" x=0

)");
  EXPECT_EQ(to_json(why),
            R"({"id":"peaks:1","time":"1970-01-01T00:00:09.999999Z","row":{"peak":0},"inputs":[)"
            R"({"id":"t.3:1","time":"1970-01-01T00:00:00Z",)"
            R"("row":{"ts":"1970-01-01T00:00:00Z","name":"é","x":0}}],)"
            R"("parents":["sums#1"],"steps":[)"
            R"({"id":"sums#1","view":"sums","time":"1970-01-01T00:00:09.999999Z",)"
            R"("row":{"name":"é","total":0,"window_time":"1970-01-01T00:00:09.999999Z"},)"
            R"("parents":["t.3:1"]}]})");
}

TEST(Printer, GivesTheSameTextFromEverySource) {
  for (const std::string_view format : {"text", "jsonl", "csv"}) {
    const Scratch scratch;
    Feed feed;
    feed.journal(scratch.path());
    Pipeline pipeline(kTwoLevels, {}, &feed);
    fill_two_levels(pipeline, 5, 40);
    ASSERT_TRUE(feed.drain());

    Printed in_bulk(format), one_by_one(format), by_id(format), by_cursor(format);
    Journal journal(scratch.path());
    while (const auto results = pipeline.pull()) {
      in_bulk.printer.print_why(pipeline, 0, results->size());
      for (std::size_t row = 0; row < results->size(); ++row) {
        one_by_one.printer.print(pipeline.why(row));
        by_id.printer.print_why(journal, to_string(results->id(row)));
      }
    }
    for (Cursor cursor = journal.results(); cursor.next();) by_cursor.printer.print_why(cursor);

    EXPECT_NE(in_bulk.all.find("peaks:5"), std::string::npos);
    EXPECT_EQ(one_by_one.all, in_bulk.all);
    EXPECT_EQ(by_id.all, in_bulk.all);
    EXPECT_EQ(by_cursor.all, in_bulk.all);
  }
}

TEST(Printer, BeginsWithTheDecidingInputsIfAsked) {
  const Scratch scratch;
  Feed feed;
  feed.journal(scratch.path());
  Pipeline pipeline(kTwoLevels, {}, &feed);
  fill_two_levels(pipeline, 1, 40);
  ASSERT_TRUE(feed.drain());

  Journal journal(scratch.path());
  std::string all;
  Printer printer([&](std::string_view piece) { all += piece; }, {{"deciding", "true"}});
  printer.print_why(journal, "peaks:1");
  EXPECT_TRUE(all.starts_with("peaks: max(total) was decided by 20 inputs\n")) << all;
}

TEST(Printer, WritesALargeResultInSmallPieces) {
  Pipeline pipeline(kTwoLevels);
  fill_two_levels(pipeline, 1, 20'000);
  ASSERT_TRUE(pipeline.pull());
  Printed json("jsonl");
  json.printer.print_why(pipeline, 0, 1);
  EXPECT_GT(json.all.size(), 2'000'000U);
  EXPECT_LT(json.largest_piece, 100U << 10);
  EXPECT_EQ(std::ranges::count(json.all, '\n'), 1);
  EXPECT_EQ(std::ranges::count(json.all, '{'), 2 * (20'000 + 3));
}

TEST(Printer, PassesOnWhatItsSinkThrowsAndCanGoOn) {
  Pipeline pipeline(kTwoLevels);
  fill_two_levels(pipeline, 1, 5'000);
  ASSERT_TRUE(pipeline.pull());
  bool is_full = true;
  std::string all;
  Printer printer(
      [&](std::string_view piece) {
        if (is_full) throw std::length_error("full");
        all += piece;
      },
      {{"format", "jsonl"}});
  EXPECT_THROW(printer.print_why(pipeline, 0, 1), std::length_error);
  is_full = false;
  printer.print_why(pipeline, 0, 1);
  EXPECT_EQ(all, to_json(pipeline.why(0)) + '\n');
}

TEST(Printer, RefusesRowsThatWereNotPulled) {
  Pipeline pipeline(kTwoLevels);
  fill_two_levels(pipeline, 2, 1);
  Printed text("text");
  EXPECT_THROW(text.printer.print_why(pipeline, 0, 1), Error);
  const std::size_t size = pipeline.pull().value().size();
  EXPECT_THROW(text.printer.print_why(pipeline, 0, size + 1), Error);
  EXPECT_THROW(text.printer.print_why(pipeline, 1, SIZE_MAX), Error);
  EXPECT_EQ(text.all, "");
  EXPECT_THROW(Printed("xml"), Error);
}

TEST(Printer, CsvHasOneHeaderAndRefusesWhatDoesNotFitIt) {
  Feed feed;
  Reader reader = Reader::attach(feed);
  Pipeline pipeline(kTwoLevels, {}, &feed);
  fill_two_levels(pipeline, 1, 1);
  const Results results = pipeline.pull().value();
  Printed csv("csv");
  csv.printer.print_header(results.view(), false);
  csv.printer.print(results);
  EXPECT_THROW(csv.printer.print_why(pipeline, 0, 1), Error);
  EXPECT_THROW(csv.printer.print(pipeline.why(0).inputs()[0]), Error);
  EXPECT_THROW(csv.printer.print_events(reader, {}), Error);
  EXPECT_EQ(csv.all, "result_id,result_time,peak\npeaks:1,1970-01-01T00:00:09.999999Z,0\n");
}

TEST(Printer, FollowsAFeedToItsEnd) {
  Feed feed;
  Reader reader = Reader::attach(feed);
  Pipeline pipeline(kTwoLevels, {}, &feed);
  fill_two_levels(pipeline, 1, 1);
  Printed text("text");
  headwater_event_kind last = 0;
  while (const headwater_event_kind kind = text.printer.print_events(reader, {})) last = kind;
  EXPECT_EQ(last, headwater_event_kind{HEADWATER_EVENT_END});
  EXPECT_TRUE(text.all.starts_with("stream    t (ts TIMESTAMP, name TEXT, x BIGINT)\n"));
  EXPECT_NE(text.all.find(R"(input     t.3:1  1970-01-01T00:00:00Z  name="é" x=0
result    peaks:1  1970-01-01T00:00:09.999999Z  peak=0
          from t.3:1
expired   t.3:1
)"),
            std::string::npos)
      << text.all;
}

}  // namespace
}  // namespace headwater::test

// A row number may come again once it has expired. It must never show another row's cells.

#include "forward/journal/segment_reader.hpp"
#include "forward/lookup/lookup.hpp"
#include "runtime/provenance/model/explanation_builder.hpp"
#include "tests/integration/feed/client.hpp"

namespace hw::test {
namespace {

// Row t:1 stays live throughout. In round n, t:7 has the cell n, and causes v:n.
class RepeatedNumbers : public testing::TestWithParam<const char*> {
 protected:
  static constexpr std::int64_t kRounds = 6;

  RepeatedNumbers() {
    feed_.journal(folder_.path(), {{"segment_size", GetParam()}});
    GraphListener& listener = feed_.listener();
    listener.on_stream(table_);
    listener.on_stream(view_);
    announce(1, 0);
    for (std::int64_t round = 1; round <= kRounds; ++round) {
      const NumberRange seven{7, 1};
      if (round > 1) listener.on_expired(table_, 0, NumberRanges(&seven, 1));
      listener.flush();
      announce(7, round);
      listener.flush();
      ExplanationBuilder result;
      result.begin(view_, round, 0, {});
      result.add_input(table_, 0, 7);
      listener.on_results(result.finish());
      listener.flush();
    }
    feed_.drain();
  }

  void announce(std::uint64_t number, std::int64_t cell) {
    const NumberRange range{number, 1};
    const ColumnView column{Type::bigint, &cell};
    feed_.listener().on_inputs(table_, 0, NumberRanges(&range, 1), {&column, 1});
  }

  std::int64_t cell_behind(std::int64_t result) const {
    const auto cursor = Lookup(folder_.path(), "").find(fmt::format("v:{}", result));
    const RowView input = cursor->explain().input(0);
    return input.columns[0].at<std::int64_t>(input.row);
  }

  const Stream table_{0, "t", StreamKind::table, {{"x", Type::bigint}}};
  const Stream view_{1, "v", StreamKind::output, {}};
  const Folder folder_;
  TestFeed feed_;
};

INSTANTIATE_TEST_SUITE_P(SegmentSize, RepeatedNumbers, testing::Values("1MiB", "700", "1"));

TEST_P(RepeatedNumbers, ShowTheirOwnCells) {
  auto reader = Transcript::open(folder_.path());
  const Lines results = starting_with(reader.read_available(), "result");
  for (std::int64_t round = 1; round <= kRounds; ++round) {
    EXPECT_EQ(results.at(round - 1), fmt::format("result v:{0}@0 <- t:7 | t:7@none {0}", round));
    EXPECT_EQ(cell_behind(round), round);
  }
  auto late = Transcript::open(folder_.path(), {{"from", "now"}});
  EXPECT_EQ(starting_with(late.read_available(), "snapshot"),
            Lines{"snapshot | t:1@none 0 | t:7@none 6"});

  const Lookup::Impact impact = Lookup(folder_.path(), "").impact("t:7");
  EXPECT_TRUE(impact.is_live);
  EXPECT_EQ(impact.input.rows->cells()->views()[0].at<std::int64_t>(impact.input.row), kRounds);
}

TEST_P(RepeatedNumbers, DoNotStandInForARowThatIsLost) {
  int losses = 0;
  for (const Segment& segment : list_segments(folder_.path())) {
    const std::string whole = read_file(segment.path);
    auto reader = SegmentReader::open(segment);
    for (auto record = reader->next(); record.frame; record = reader->next()) {
      std::string damaged = whole;
      damaged[record.end() - 1] ^= 1;
      write_file(segment.path, damaged);
      for (std::int64_t round = 1; round <= kRounds; ++round) {
        try {
          EXPECT_EQ(cell_behind(round), round) << record.frame->sequence;
        } catch (const Error& error) {
          EXPECT_EQ(error.code(), Code::corrupt) << error.what();
          ++losses;
        }
      }
    }
    write_file(segment.path, whole);
  }
  EXPECT_GE(losses, kRounds);
}

}  // namespace
}  // namespace hw::test

// Frames of version 2, and what readers of version 1 get in their place.

#include <filesystem>
#include <numeric>
#include <sstream>

#include "forward/journal/directory.hpp"
#include "forward/live/follower.hpp"
#include "forward/wire/downgrader.hpp"
#include "forward/wire/frame_writer.hpp"
#include "tests/integration/feed/client.hpp"
#include "tests/integration/feed/wide_result.hpp"
#include "tests/support/checkout.hpp"
#include "tests/support/setting.hpp"

namespace hw::test {
namespace {

Settings version_2() { return {{"frame_version", "2"}}; }

Lines decoded(const std::vector<std::string>& frames) {
  auto reader = Transcript::detached();
  for (const std::string& frame : frames) reader.put(frame);
  return reader.read_available();
}

void expect_same_numbers(const std::vector<std::string>& plain,
                         const std::vector<std::string>& packed) {
  ASSERT_EQ(plain.size(), packed.size());
  std::set<int> versions;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    ASSERT_EQ(read_frame(plain[i])->version, 1);
    ASSERT_EQ(read_frame(plain[i])->sequence, read_frame(packed[i])->sequence);
    versions.insert(read_frame(packed[i])->version);
  }
  EXPECT_EQ(versions, (std::set{1, 2}));
}

TEST(Versions, SayTheSameInFramesOfTheSameNumbers) {
  TestFeed feed;
  auto plain = Transcript::attach(feed);
  auto packed = Transcript::attach(feed, version_2());
  Story story(feed.listener());
  story.chapters(20);
  story.chapter(9000);
  story.chapter(3, 1'500'000);
  story.chapter(3, 240'000);
  story.chapter(3, 150'000);
  story.finish();
  const auto frames = std::pair(plain.frames_to_end(), packed.frames_to_end());
  expect_same_numbers(frames.first, frames.second);
  EXPECT_TRUE(decoded(frames.first) == story.lines());
  EXPECT_TRUE(decoded(frames.second) == story.lines());
  EXPECT_TRUE(fails_with(Code::invalid_option, "frame_version", [&] {
    Transcript::open("d", {{"frame_version", "3"}});
  }));
}

// Meters report in turn, and each result has all the readings of one.
void send_totals(GraphListener& listener, std::size_t meters, std::size_t readings) {
  const Stream table{0,
                     "t",
                     StreamKind::table,
                     {{"ts", Type::timestamp}, {"meter", Type::bigint}, {"wh", Type::bigint}},
                     0};
  const Stream totals{1, "v", StreamKind::output, {{"meter", Type::bigint}}};
  listener.on_stream(table);
  listener.on_stream(totals);
  std::mt19937 random(headwater::test::setting("HEADWATER_SEED", 1));
  Columns rows(types_of(table));
  for (std::size_t row = 0; row < meters * readings; ++row) {
    *rows[0].extend<Time>(1) = Time(row / meters) * 60 * kMinute;
    *rows[1].extend<std::uint64_t>(1) = row % meters;
    *rows[2].extend<std::uint64_t>(1) = random() % 200;
  }
  const NumberRange all{1, meters * readings};
  listener.on_inputs(table, 0, NumberRanges(&all, 1), rows.views());
  std::vector<std::uint64_t> numbers(meters);
  std::iota(numbers.begin(), numbers.end(), 1);
  const std::vector<Time> times(meters);
  Explanations results{&totals, meters, numbers.data(), times.data(), rows.views().subspan(1, 1)};
  results.partitions = {{0, 0}};
  for (const std::uint64_t first : numbers) {
    for (std::size_t i = 0; i < readings; ++i) results.inputs.items.push_back(first + i * meters);
    results.inputs.end_list();
  }
  listener.on_results(results);
  listener.on_expired(table, 0, NumberRanges(&all, 1));
  listener.on_end();
  listener.flush();
}

TEST(Versions, AgreeOnManyResultsAtOnceAndOnOnesWithManyInputs) {
  for (const auto& [meters, readings] : {std::pair(2000U, 6U), std::pair(2U, 16'000U)}) {
    TestFeed feed;
    auto plain = Transcript::attach(feed);
    auto packed = Transcript::attach(feed, version_2());
    send_totals(feed.listener(), meters, readings);
    const auto frames = std::pair(plain.frames_to_end(), packed.frames_to_end());
    expect_same_numbers(frames.first, frames.second);
    const Lines lines = decoded(frames.second);
    EXPECT_TRUE(decoded(frames.first) == lines);
    const Lines results = starting_with(lines, "result");
    ASSERT_EQ(results.size(), meters);
    EXPECT_TRUE(results[1].starts_with(fmt::format("result v:2@0 1 <- t:2 t:{} ", 2 + meters)));
  }
}

TEST(Versions, AJournalTakesLittleForEachInput) {
  const Folder folder;
  TestFeed feed;
  feed.journal(folder.path());
  send_totals(feed.listener(), 4000, 24);
  EXPECT_LT(std::filesystem::file_size(list_segments(folder.path()).at(0).path), 2 * 4000 * 24U);
}

// The number of steps of each result, and 0 for each gap and snapshot.
std::vector<std::size_t> outline_of(const std::vector<std::string>& frames) {
  std::vector<std::size_t> outline;
  Follower follower;
  for (const std::string& frame : frames) {
    follower.put(read_frame(frame));
    while (const Event* event = follower.next()) {
      if (event->kind == Event::Kind::result)
        outline.push_back(follower.explanation().step_count());
      if (event->kind == Event::Kind::gap || event->kind == Event::Kind::snapshot) {
        outline.push_back(0);
      }
    }
  }
  return outline;
}

TEST(Versions, TheFirstHasAGapAndASnapshotForAResultThatItCannotHold) {
  TestFeed feed;
  auto plain = Transcript::attach(feed);
  auto packed = Transcript::attach(feed, version_2());
  const std::vector<std::size_t> steps{kStepsOfSomeFrames, kStepsBeyondVersion1, 1};
  send_wide_results(feed.listener(), steps);
  end_wide_results(feed.listener());
  EXPECT_EQ(outline_of(packed.frames_to_end()), steps);
  EXPECT_EQ(outline_of(plain.frames_to_end()), (std::vector<std::size_t>{steps[0], 0, 0, 1}));
}

TEST(Versions, TheFramesOfAnUnfinishedResultKeepTheirNumbers) {
  std::vector<FramePtr> frames;
  FrameWriter writer({}, [&](const FramePtr& frame) { frames.push_back(frame); });
  send_wide_results(writer, {kStepsOfSomeFrames});
  frames.resize(frames.size() - 2);
  ASSERT_TRUE(frames.back()->continues_event);
  FrameWriter resumed(
      {}, [&](const FramePtr& frame) { frames.push_back(frame); }, frames.size() + 1);
  end_wide_results(resumed);

  Downgrader downgrader;
  std::vector<std::string> plain;
  for (const FramePtr& frame : frames) {
    for (downgrader.put(frame); const FramePtr next = downgrader.next();) {
      plain.emplace_back(next->bytes());
    }
  }
  EXPECT_FALSE(downgrader.take_gap());
  EXPECT_EQ(decoded(plain), (Lines{"stream t", "stream w", "stream v", "input t:1@none",
                                   "expired t:1@none", "end"}));
}

// HEADWATER_NEW_GOLDEN names a folder in which to write the files afresh.
TEST(Golden, FramesAndJournalOfVersion2) {
  std::string golden = headwater::test::in_checkout("tests/compat/golden/feed/2/");
  if (const char* folder = std::getenv("HEADWATER_NEW_GOLDEN")) {
    golden = folder + std::string("/");
    TestFeed feed;
    feed.journal(golden + "journal", {{"segment_size", "3KiB"}});
    Story story(feed.listener());
    story.chapters(5);
    story.chapter(2, 6000);
    story.chapter(300);
    story.finish();
    std::string text;
    for (const std::string& line : story.lines()) text += line + "\n";
    write_file(golden + "events.txt", text);
  }
  Lines expected;
  std::istringstream text(read_file(golden + "events.txt"));
  for (std::string line; std::getline(text, line);) expected.push_back(line);
  EXPECT_EQ(Transcript::open(golden + "journal").read_to_end(), expected);
  const auto plain = Transcript::open(golden + "journal").frames_to_end();
  expect_same_numbers(plain, Transcript::open(golden + "journal", version_2()).frames_to_end());
  EXPECT_EQ(decoded(plain), expected);
}

}  // namespace
}  // namespace hw::test

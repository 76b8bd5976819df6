#include <poll.h>

#include <algorithm>
#include <numeric>
#include <sstream>
#include <thread>

#include "capi/src/feed/claim.hpp"
#include "forward/live/follower.hpp"
#include "forward/wire/frame_writer.hpp"
#include "tests/integration/feed/client.hpp"
#include "tests/support/checkout.hpp"

namespace hw::test {
namespace {

// A run as frames, with a snapshot before every one that can have it.
struct Recording {
  explicit Recording(unsigned seed = 1, std::size_t long_text = 0) {
    const RunId run = RunId::random();
    LiveGraph graph;
    FrameWriter writer(run, [&](const FramePtr& frame) {
      auto& parts = snapshots.emplace_back();
      if (!frame->continues_event) {
        for (const FramePtr& part : graph.snapshot(run, frame->sequence)) {
          parts.emplace_back(part->bytes());
        }
      }
      graph.apply(frame);
      frames.emplace_back(frame->bytes());
    });
    Story story(writer, seed);
    for (int i = 0; i < 10; ++i) {
      snapshot_lines.push_back(story.snapshot_line());
      story.chapter(5, i == 2 ? long_text : 0);
    }
    story.finish();
    lines = story.lines();
  }

  void play(Transcript& to, std::size_t first, std::size_t end = SIZE_MAX) const {
    for (std::size_t i = first; i < std::min(end, frames.size()); ++i) to.put(frames[i]);
  }

  void restate(Transcript& to, std::size_t before) const {
    for (const std::string& part : snapshots[before]) to.put(part);
  }

  std::vector<std::string> frames;
  std::vector<std::vector<std::string>> snapshots;
  Lines snapshot_lines;  // before each chapter
  Lines lines;
};

bool is_readable(Transcript& reader) {
  pollfd watch{-1, POLLIN, 0};
  check(headwater_reader_descriptor(reader.get(), &watch.fd));
  return poll(&watch, 1, 0) == 1;
}

TEST(Reader, GivesWhatTheProducerSaid) {
  for (unsigned seed = 1; seed <= 5; ++seed) {
    TestFeed feed;
    auto reader = Transcript::attach(feed);
    Story story(feed.listener(), seed);
    story.chapters(40, seed * 9);
    EXPECT_EQ(reader.read_available(), story.lines());
    story.finish();
    EXPECT_EQ(reader.read_to_end(), story.lines());
    EXPECT_EQ(reader.run.size(), 32U);
    EXPECT_FALSE(reader.read(HEADWATER_FOREVER));
  }
}

TEST(Reader, LargeBatchesRowsAndResultsSpanFrames) {
  TestFeed feed;
  auto frames = Transcript::attach(feed);
  Story story(feed.listener());
  story.chapter(9000);
  story.chapter(3, 1'500'000);
  story.chapter(3, 491'400);
  story.finish();
  auto reader = Transcript::detached();
  for (const std::string& frame : frames.frames_to_end()) {
    EXPECT_LT(frame.size(), 512U << 10);
    reader.put(frame);
  }
  EXPECT_TRUE(reader.read_to_end() == story.lines());
}

TEST(Reader, DropsRepeatsAndSkipsSnapshotsWhenInStep) {
  const Recording run(2, 600'000);
  auto reader = Transcript::detached();
  for (std::size_t i = 0; i < run.frames.size(); ++i) {
    run.restate(reader, i);
    run.play(reader, i / 2, i + 1);
  }
  EXPECT_EQ(reader.read_available(), run.lines);
}

TEST(Reader, StartsMidRunWithASnapshotAndNoGap) {
  const Recording run;
  auto reader = Transcript::detached();
  run.play(reader, 3, 6);
  EXPECT_FALSE(reader.read(0));
  run.restate(reader, 6);
  run.play(reader, 6);
  const Lines& lines = reader.read_to_end();
  EXPECT_EQ(Lines(lines.begin(), lines.begin() + 7),
            (Lines{"stream readings", "stream meters", "stream hourly", "stream alerts",
                   run.snapshot_lines[6], "rejected readings 1 4", "watermark 3000000"}));
  EXPECT_TRUE(rejoins(lines, run.lines));
  EXPECT_TRUE(reader.gaps.empty());
}

TEST(Reader, ALossIsAGapAndThenASnapshot) {
  const Recording run;
  auto reader = Transcript::detached();
  run.play(reader, 0, 3);
  run.play(reader, 5, 7);
  EXPECT_EQ(reader.read_available().back(), "gap");
  run.restate(reader, 7);
  run.play(reader, 7);
  EXPECT_TRUE(rejoins(reader.read_to_end(), run.lines));
  EXPECT_EQ(reader.gaps, (Lines{"frames 4 to 5 were missed", "frames 6 to 7 were missed"}));
  EXPECT_EQ(reader.missed, 4U);
  EXPECT_EQ(starting_with(reader.lines, "snapshot"), Lines{run.snapshot_lines[7]});
  EXPECT_EQ(starting_with(reader.lines, "stream").size(), 4U);
}

TEST(Reader, PassesOverASnapshotThatLacksAPart) {
  const Recording run(1, 1'000'000);
  const auto longest = std::ranges::max_element(run.snapshots, {}, &Lines::size);
  ASSERT_GT(longest->size(), 2U);
  const std::size_t place = longest - run.snapshots.begin();
  auto reader = Transcript::detached();
  reader.put(longest->front());
  reader.put(longest->back());
  EXPECT_TRUE(starting_with(reader.read_available(), "snapshot").empty());
  run.restate(reader, place);
  run.play(reader, place);
  EXPECT_TRUE(rejoins(reader.read_to_end(), run.lines));
}

TEST(Reader, TakesTheEndEvenWhenOutOfStep) {
  const Recording run;
  auto reader = Transcript::detached();
  run.play(reader, 0, 1);
  run.play(reader, run.frames.size() - 1);
  reader.read_to_end();
  EXPECT_EQ(starting_with(reader.lines, "snapshot"), Lines{"snapshot"});
  EXPECT_EQ(reader.missed, run.frames.size() - 2);
}

TEST(Reader, FollowsOneRunAfterAnother) {
  const Recording first(1);
  const Recording second(2);
  auto reader = Transcript::detached();
  first.play(reader, 0, 4);
  reader.read_available();
  const std::string first_id = reader.run;
  reader.lines.clear();
  second.play(reader, 0, 2);
  first.play(reader, 0, 4);
  second.play(reader, 2);
  Lines expected{"gap", "snapshot"};
  expected.insert(expected.end(), second.lines.begin(), second.lines.end());
  EXPECT_EQ(reader.read_to_end(), expected);
  EXPECT_NE(reader.gaps[0].find(first_id + " has no end"), std::string::npos);
}

TEST(Reader, AddsSnapshotsForABus) {
  TestFeed feed;
  auto bridge = Transcript::attach(feed, {{"snapshot_every", "1us"}});
  Story story(feed.listener());
  story.chapters(10);
  story.finish();
  const auto frames = bridge.frames_to_end();
  auto early = Transcript::detached();
  auto late = Transcript::detached();
  for (std::size_t i = 0; i < frames.size(); ++i) {
    early.put(frames[i]);
    if (i > frames.size() / 2) late.put(frames[i]);
  }
  EXPECT_EQ(early.read_to_end(), story.lines());
  EXPECT_TRUE(rejoins(late.read_to_end(), story.lines()));
  EXPECT_FALSE(starting_with(late.lines, "result").empty());
  EXPECT_TRUE(fails_with(Code::out_of_order, "either", [&] { bridge.read(0); }));
}

TEST(Reader, DescriptorIsReadableWhileThereIsSomethingToRead) {
  TestFeed feed;
  auto reader = Transcript::attach(feed);
  Story story(feed.listener());
  EXPECT_FALSE(is_readable(reader));
  story.chapter();
  EXPECT_TRUE(is_readable(reader));
  EXPECT_EQ(reader.read_available(), story.lines());
  EXPECT_FALSE(is_readable(reader));
}

TEST(Reader, CancelEndsAWaitOnAnotherThread) {
  const Folder folder;
  TestFeed feed;
  Transcript readers[] = {Transcript::attach(feed), Transcript::open(folder / "none")};
  for (Transcript& reader : readers) {
    const std::jthread canceller([&] { headwater_reader_cancel(reader.get()); });
    EXPECT_TRUE(fails_with(Code::cancelled, "", [&] { reader.read(HEADWATER_FOREVER); }));
    EXPECT_TRUE(fails_with(Code::cancelled, "", [&] { reader.read(0); }));
  }
}

TEST(Reader, OutlivesAProducerThatNeverFinished) {
  auto feed = std::make_unique<TestFeed>();
  auto reader = Transcript::attach(*feed);
  Story story(feed->listener());
  story.chapters(2);
  feed.reset();
  EXPECT_TRUE(fails_with(Code::io, "without an end", [&] { reader.read_to_end(); }));
  EXPECT_EQ(reader.lines, story.lines());
}

TEST(Feed, RefusesCallsOutOfOrder) {
  const Folder folder;
  TestFeed feed;
  Story story(feed.listener());
  auto reader = Transcript::attach(feed);
  story.chapter();
  EXPECT_EQ(reader.read_available(), story.lines());
  const auto refused = [](auto call) { return fails_with(Code::out_of_order, "", call); };
  EXPECT_TRUE(refused([&] { Transcript::attach(feed); }));
  EXPECT_TRUE(refused([&] { feed.journal(folder.path()); }));
  EXPECT_TRUE(refused([&] { feed.replay(folder.path()); }));
  EXPECT_TRUE(refused([&] { capi::claim_feed(*feed.get()); }));
  EXPECT_TRUE(refused([&] { reader.put("12345678"); }));
}

TEST(Feed, RefusesBadArguments) {
  TestFeed feed;
  headwater_reader* reader = nullptr;
  headwater_frame frame;
  std::uint8_t reached = 0;
  int descriptor = 0;
  for (headwater_error* error :
       {headwater_feed_new(nullptr, nullptr), headwater_feed_serve(nullptr, {}, nullptr, nullptr),
        headwater_feed_journal(feed.get(), {}, nullptr, nullptr),
        headwater_feed_replay(feed.get(), {nullptr, 3}, nullptr),
        headwater_feed_drain(nullptr, 0, &reached), headwater_keygen(nullptr, nullptr),
        headwater_feed_wait_for_subscribers(feed.get(), 0, 0, nullptr),
        headwater_reader_open({}, nullptr, &reader),
        headwater_reader_attach(nullptr, nullptr, &reader),
        headwater_reader_next(nullptr, 0, nullptr, nullptr),
        headwater_reader_next_frame(nullptr, 0, &frame), headwater_reader_put_frame(nullptr, {}),
        headwater_reader_descriptor(nullptr, &descriptor)}) {
    EXPECT_TRUE(fails_with(Code::invalid_argument, "", [&] { check(error); }));
  }
  EXPECT_TRUE(fails_with(Code::unknown_option, "topic", [] {
    Transcript::open("d", {{"topic", "t"}});
  }));
  for (const Settings& settings :
       {Settings{{"from", "then"}}, Settings{{"run", "12"}}, Settings{{"sequence", "5"}}}) {
    EXPECT_TRUE(fails_with(Code::invalid_option, settings[0].first,
                           [&] { Transcript::open("d", settings); }));
  }
}

// Every hundredth input lives on, so without compaction no block could be let go.
TEST(LiveGraph, LetsGoOfBlocksThatAreMostlyDead) {
  const Stream table{0, "t", StreamKind::table, {{"x", Type::real}}};
  Follower follower(Follower::Results::skip);
  FrameWriter writer({}, [&](const FramePtr& frame) {
    follower.put(frame);
    follower.skip();
  });
  writer.on_stream(table);
  constexpr std::uint64_t kRows = 4000;
  constexpr std::uint64_t kBatches = 800;
  for (std::uint64_t first = 0; first < kRows * kBatches; first += kRows) {
    std::vector<double> cells(kRows);
    std::iota(cells.begin(), cells.end(), first);
    const ColumnView column{Type::real, cells.data()};
    std::vector<NumberRange> numbers{{first, kRows}};
    writer.on_inputs(table, 0, numbers, {&column, 1});
    numbers.clear();
    for (std::uint64_t row = 0; row < kRows; row += 100) numbers.push_back({first + row + 1, 99});
    writer.on_expired(table, 0, numbers);
    writer.flush();
  }
  const LiveInputs& live = follower.graph().inputs();
  EXPECT_LT(live.bytes(), kRows * kBatches * sizeof(double) / 3);
  EXPECT_EQ(live.size(), kRows * kBatches / 100);
  std::uint64_t next = 0;
  const std::vector<Ids> listed = live.list();
  listed.at(0).for_each([&](const InputId& id) {
    ASSERT_EQ(id.number, std::exchange(next, next + 100));
    const RowView row = follower.find(id);
    ASSERT_EQ(row.columns[0].at<double>(row.row), double(id.number));
  });
}

// These files were written by the first release. Never change them: add others.
TEST(Golden, FramesAndJournalOfVersion1) {
  const std::string golden = headwater::test::in_checkout("tests/compat/golden/feed/1/");
  Lines expected;
  std::istringstream text(read_file(golden + "events.txt"));
  for (std::string line; std::getline(text, line);) expected.push_back(line);

  EXPECT_EQ(Transcript::open(golden + "journal").read_to_end(), expected);
  const auto read_frames_from = [&](int first) {
    auto reader = Transcript::detached();
    for (int i = first; reader.lines.empty() || reader.lines.back() != "end"; ++i) {
      reader.put(read_file(fmt::format("{}frames/{:02}.bin", golden, i)));
      reader.read_available();
    }
    return reader.lines;
  };
  EXPECT_EQ(read_frames_from(1), expected);
  const Lines late = read_frames_from(2);
  EXPECT_TRUE(rejoins(late, expected));
  EXPECT_FALSE(starting_with(late, "result").empty());
}

}  // namespace
}  // namespace hw::test

#include <optional>

#include "tests/integration/tracker/fixture.hpp"
#include "tests/support/checkout.hpp"
#include "tests/support/scratch.hpp"

namespace tracker_test {
namespace {

std::string saved(Tracker& tracker, Handles handles, std::string_view positions = {}) {
  return std::string(tracker.save(handles, positions).bytes());
}

Source declare_readings(Tracker& tracker) {
  return tracker.table("readings", {{"ts", HEADWATER_TIMESTAMP}, {"wh", HEADWATER_BIGINT}}, "ts");
}

TEST(TrackerRestart, HandlesComeBackWithTheirStepsCellsAndSharing) {
  Meters first;
  const Source notes = first.table(
      "notes", {{"text", HEADWATER_TEXT}, {"level", HEADWATER_DOUBLE}, {"n", HEADWATER_BIGINT}},
      "");
  const Handle one = first.read(1, 5);
  const Handle note = first.input(notes, {"naïve", 0.5, nullptr});
  const Handle sum = first.total(12, {one, first.derive({first.read(2, 7), note})});
  first.alert(2, {sum});
  const std::string checkpoint = saved(first, {sum, Handle(), one}, "row 2");

  Tracker second;
  const auto [handles, positions] = second.restore(checkpoint);
  EXPECT_EQ(positions, "row 2");
  ASSERT_EQ(handles.size(), 3U);
  const Handle three = second.input(declare_readings(second), {at(3), 1});
  const Source alerts = second.output("alerts", {});
  const auto why =
      second.why(second.emit(alerts, at(3), {}, {handles[0], handles[2], three}).handle);
  EXPECT_EQ(why.result().id(), "alerts:2");
  EXPECT_THAT(ids(why.inputs()), ElementsAre("readings:1", "readings:2", "readings:3", "notes:1"));
  ASSERT_EQ(why.steps().size(), 1U);
  EXPECT_EQ(why.steps()[0]["wh"].integer(), 12);
  EXPECT_EQ(why.inputs()[3]["text"].string(), "naïve");
  EXPECT_EQ(why.inputs()[3]["level"].real(), 0.5);
  EXPECT_TRUE(why.inputs()[3]["n"].is_null());
}

TEST(TrackerRestart, ADamagedCheckpointIsRefusedAndAWholeOneStillLoads) {
  Meters first;
  const std::string checkpoint = saved(first, {first.total(1, {first.read(1)})});
  Tracker second;
  for (std::size_t i = 0; i < checkpoint.size(); ++i) {
    std::string changed = checkpoint;
    changed[i] ^= 1;
    EXPECT_THROW(second.restore(changed), Error) << i;
    EXPECT_THROW(second.restore(checkpoint.substr(0, i)), Error) << i;
  }
  EXPECT_EQ(second.restore(checkpoint).handles.size(), 1U);
  expect_error(HEADWATER_OUT_OF_ORDER, "before you declare", [&] { second.restore(checkpoint); });
  Tracker off({{"provenance", "off"}});
  expect_error(HEADWATER_INVALID_ARGUMENT, "provenance", [&] { off.restore(checkpoint); });
}

// Makes an alert of the last three readings at every second one.
class SlidingAlerts {
 public:
  SlidingAlerts(const std::string& journal, const std::string& checkpoint) {
    if (!checkpoint.empty()) {
      const auto [handles, positions] = tracker_.restore(checkpoint);
      window_ = handles;
      seconds_ = std::stoll(std::string(positions));
    }
    feed_.journal(journal);
    readings_ = declare_readings(tracker_);
    alerts_ = tracker_.output("alerts", {});
  }

  void read_until(std::int64_t last) {
    while (seconds_ < last) {
      window_.push_back(tracker_.input(readings_, {at(++seconds_), 0}));
      if (window_.size() > 3) window_.erase(window_.begin());
      if (seconds_ % 2 == 0) tracker_.emit(alerts_, at(seconds_), {}, window_);
    }
  }
  std::string save() { return saved(tracker_, window_, std::to_string(seconds_)); }
  std::uint64_t finish() {
    window_.clear();
    return tracker_.finish();
  }

 private:
  // Destroyed after the tracker, so that, as in a kill, its inputs do not expire.
  std::vector<Handle> window_;
  Feed feed_;
  Tracker tracker_{{}, &feed_};
  Source readings_ = 0;
  Source alerts_ = 0;
  std::int64_t seconds_ = 0;
};

Strings lines_of(const std::string& journal) {
  Strings lines;
  Reader reader = Reader::open(journal);
  while (lines.empty() || lines.back() != "end") {
    for (const Event event : reader.next()) Watched::describe(event, lines);
  }
  return lines;
}

constexpr std::int64_t kLast = 8;

Strings unbroken_run() {
  const test::Scratch journal;
  {
    SlidingAlerts program(journal.path(), "");
    program.read_until(kLast);
    program.finish();
  }
  return lines_of(journal.path());
}

TEST(TrackerRestart, TheJournalIsThatOfAnUnbrokenRunWhereverItIsSavedAndStopped) {
  const Strings expected = unbroken_run();
  ASSERT_THAT(expected, testing::Contains("alerts:4 from readings:6 readings:7 readings:8"));

  for (std::int64_t save = 0; save <= kLast; ++save) {
    for (std::int64_t stop = save; stop <= kLast; ++stop) {
      SCOPED_TRACE(testing::Message() << "saved at " << save << ", stopped at " << stop);
      const test::Scratch journal;
      std::optional<SlidingAlerts> program(std::in_place, journal.path(), "");
      program->read_until(save);
      const std::string checkpoint = program->save();
      program->read_until(stop);
      program.emplace(journal.path(), checkpoint);
      program->read_until(kLast);
      EXPECT_EQ(program->finish(), 0U);
      program.reset();
      EXPECT_EQ(lines_of(journal.path()), expected);
    }
  }
}

// The frozen run was saved after 3 readings, and stopped after 5.
TEST(TrackerRestart, ACheckpointOfVersion1IsRestoredAndFinished) {
  const test::Scratch journal;
  journal.replace(test::Scratch::files_in(test::in_checkout("tests/compat/golden/tracker/1")));
  {
    SlidingAlerts program(journal.path(), journal.files().at("checkpoint"));
    program.read_until(kLast);
    EXPECT_EQ(program.finish(), 0U);
  }
  EXPECT_EQ(lines_of(journal.path()), unbroken_run());
}

TEST(TrackerRestart, TheFeedSaysWhatIsMissing) {
  Watched watched;
  Meters meters({}, &watched.feed);
  meters.missing(meters.readings, at(1));
  meters.missing(meters.alerts, at(2), at(3));
  expect_error(HEADWATER_INVALID_ARGUMENT, "not declared", [&] { meters.missing(99); });
  std::vector<std::pair<std::int64_t, std::int64_t>> spans;
  Reader& reader = watched.reader;
  for (Events events = reader.next({}); !events.empty(); events = reader.next({})) {
    for (const Event event : events) {
      if (event.kind() == HEADWATER_EVENT_MISSING) spans.emplace_back(event->time, event->end_time);
    }
  }
  EXPECT_THAT(
      spans, ElementsAre(std::pair(1'000'000, HEADWATER_NO_TIME), std::pair(2'000'000, 3'000'000)));
}

}  // namespace
}  // namespace tracker_test

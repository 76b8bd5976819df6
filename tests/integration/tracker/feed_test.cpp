// What a tracker sends to its feed, from one thread and from several.

#include <barrier>
#include <mutex>
#include <random>
#include <thread>

#include "tests/integration/tracker/fixture.hpp"

namespace tracker_test {
namespace {

constexpr int kThreads = 4;

template <class Work>
void on_four_threads(const Work& work) {
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int thread = 0; thread < kThreads; ++thread) threads.emplace_back(work, thread);
}

TEST(Feed, AnnouncesAnInputOnceAndExpiresItWithItsLastHandle) {
  Watched watched;
  Meters meters({}, &watched.feed);
  Handle first = meters.read(1);
  Handle second = meters.read(2);
  meters.read(3);
  EXPECT_THAT(watched.news(), IsEmpty());

  meters.alert(4, {first});
  Handle result = meters.alert(4, {first, second});
  EXPECT_THAT(watched.news(),
              ElementsAre("input readings:1", "alerts:1 from readings:1", "input readings:2",
                          "alerts:2 from readings:1 readings:2"));
  second = {};
  EXPECT_THAT(watched.news(), IsEmpty());
  result = {};
  EXPECT_THAT(watched.news(), ElementsAre("expired readings:2"));
  first = {};
  EXPECT_THAT(watched.news(), ElementsAre("expired readings:1"));
  EXPECT_EQ(meters.finish(), 0);
  EXPECT_THAT(watched.news(), ElementsAre("end"));
}

TEST(Feed, TakesOutletsAfterStreamsAreDeclaredAndStreamsAtAnyTime) {
  Feed feed;
  Meters meters({}, &feed);
  Reader reader = Reader::attach(feed);
  meters.alert(1, {meters.read(1)});
  meters.emit(meters.output("later", {}), at(2), {}, {});
  Strings streams;
  for (Events events = reader.next({}); !events.empty(); events = reader.next({})) {
    for (const Event event : events) {
      if (event.kind() == HEADWATER_EVENT_STREAM) streams.emplace_back(event.stream().name());
    }
  }
  EXPECT_THAT(streams, ElementsAre("readings", "totals", "alerts", "later"));
}

TEST(Feed, AWatermarkNeverGoesBackAndBarsEarlierResults) {
  Watched watched;
  Meters meters({}, &watched.feed);
  for (const int seconds : {10, 5, 10}) meters.advance(at(seconds));
  expect_error(HEADWATER_OUT_OF_ORDER, "before the watermark",
               [&] { meters.alert(9, {meters.read(1)}); });
  meters.alert(10, {});
  EXPECT_THAT(watched.news(), ElementsAre("watermark 10", "alerts:1 from"));
  EXPECT_EQ(meters.finish(), 0);
}

TEST(Feed, FinishingExpiresWhatIsLeftAndCountsTheHandles) {
  Watched watched;
  Meters meters({}, &watched.feed);
  Handle reading = meters.read(1);
  Handle result = meters.alert(2, {meters.total(0, {reading, meters.read(2)})});
  Group open;
  open.collect(reading);
  open.collect(meters.read(3));
  watched.news();

  EXPECT_EQ(meters.finish(), 4);
  EXPECT_THAT(watched.news(), ElementsAre("expired readings:1", "expired readings:2", "end"));
  EXPECT_EQ(meters.why(result).inputs().size(), 2);
  expect_error(HEADWATER_OUT_OF_ORDER, "finished", [&] { meters.read(4); });
  expect_error(HEADWATER_OUT_OF_ORDER, "finished", [&] { meters.derive({reading, result}); });
  expect_error(HEADWATER_OUT_OF_ORDER, "finished", [&] { meters.alert(5, {reading}); });
  expect_error(HEADWATER_OUT_OF_ORDER, "finished", [&] { meters.seal(open); });
  expect_error(HEADWATER_OUT_OF_ORDER, "finished", [&] { meters.advance(at(6)); });

  reading = result = {};
  open = {};
  EXPECT_EQ(meters.finish(), 0);
  EXPECT_THAT(watched.news(), IsEmpty());
}

TEST(Feed, OneReleaseMayServeSeveralTrackers) {
  Watched watched[2];
  Meters one({}, &watched[0].feed);
  Meters other({}, &watched[1].feed);
  std::vector<headwater_handle> handles;
  for (int i = 0; i < 600; ++i) {
    Meters& meters = i % 3 == 0 ? one : other;
    handles.push_back(meters.alert(i, {meters.read(i)}).detach());
  }
  for (Watched& each : watched) each.news();
  headwater_handle_release_batch(handles.data(), handles.size());
  EXPECT_EQ(watched[0].news().size(), 200);
  EXPECT_EQ(watched[1].news().size(), 400);
}

// Threads swap handles through shared slots, so each is made, used and dropped on any of them.
TEST(Threads, FourShareHandlesAndNoExpiryOvertakesAnEdge) {
  constexpr int kRounds = 1500;
  Watched watched;
  Meters meters({}, &watched.feed);
  std::mutex mutex;
  std::vector<Handle> slots(8);
  const Handle common = meters.total(0, {meters.read(0), meters.read(0)});

  on_four_threads([&](int thread) {
    std::minstd_rand random(thread + 1);
    const auto trade = [&](const Handle& mine) {
      const std::lock_guard lock(mutex);
      return std::exchange(slots[random() % slots.size()], mine);
    };
    const Source own = meters.view("view" + std::to_string(thread), {});
    Group window;
    for (int round = 1; round <= kRounds; ++round) {
      const Handle reading = meters.read(round);
      window.collect(trade(reading));
      window.collect(reading);
      if (round % 5 != 0) continue;
      const Handle result = meters.alert(
          kRounds, {meters.derive(own, at(round), {}, {meters.seal(window), common}), common});
      const Explanation why = meters.why(result);
      EXPECT_EQ(why.steps().size(), 2);
      EXPECT_GE(why.inputs().size(), 7);
      meters.advance(at(round));
    }
  });
  slots.clear();
  EXPECT_EQ(meters.finish(), 1);
  auto counts = watched.tally();
  EXPECT_EQ(counts["input"], kThreads * kRounds + 2);
  EXPECT_EQ(counts["alerts"], kThreads * kRounds / 5);
}

TEST(Threads, ReleasingRacesWithFinishingAndFreeing) {
  for (int round = 0; round < 20; ++round) {
    Watched watched;
    std::optional<Meters> meters(std::in_place, Options(), &watched.feed);
    std::vector<Handle> held[kThreads];
    for (int i = 0; i < 120; ++i) {
      held[1 + i % (kThreads - 1)].push_back(meters->alert(i, {meters->read(i)}));
    }
    std::barrier start(kThreads);
    on_four_threads([&](int thread) {
      start.arrive_and_wait();
      held[thread].clear();
      if (thread != 0) return;
      meters->finish();
      meters.reset();
    });
    EXPECT_EQ(watched.tally()["expired"], 120);
  }
}

TEST(Threads, FourImportTheSameInputs) {
  constexpr int kInputs = 300;
  Meters edge;
  Strings exports;
  for (int i = 0; i < kInputs; ++i) exports.push_back(edge.export_ancestry({edge.read(i)}));

  Watched watched;
  Meters cloud({{"horizon", "0 seconds"}}, &watched.feed);
  std::barrier together(kThreads);
  on_four_threads([&](int) {
    for (int i = 0; i < kInputs; ++i) {
      cloud.advance(at(i));
      cloud.import_ancestry(exports[i], 1);
      const std::vector<Handle> imported = cloud.import_ancestry(exports[i], 1);
      cloud.alert(i, imported);
      together.arrive_and_wait();
    }
  });
  EXPECT_EQ(cloud.finish(), 0);
  EXPECT_EQ(watched.tally()["input"], kInputs);
}

}  // namespace
}  // namespace tracker_test

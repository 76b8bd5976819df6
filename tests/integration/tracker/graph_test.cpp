// Making, explaining and freeing handles.

#include <pthread.h>

#include <cmath>
#include <random>
#include <utility>

#include "capi/src/tracker/tracker.hpp"
#include "tests/integration/tracker/fixture.hpp"

namespace tracker_test {
namespace {

std::size_t bytes_held(const Tracker& tracker) { return tracker.get()->core->bytes_held(); }

TEST(Why, ListsEachAncestorOnceWithStepsBeforeTheirParents) {
  Meters meters;
  const Handle first = meters.read(1, 10);
  const Handle second = meters.read(2, 20);
  meters.read(3, 30);
  const Handle low = meters.total(1, {second, first, second});
  const Handle high = meters.total(2, {meters.derive({low, first}), low});
  const auto result = meters.emit(meters.alerts, at(5), {}, {low, high, second, Handle()});

  const Explanation why = meters.why(result.handle);
  EXPECT_EQ(result.number, 1);
  EXPECT_EQ(why.result().id(), "alerts:1");
  EXPECT_EQ(why.result().time(), at(5));
  EXPECT_THAT(ids(why.inputs()), ElementsAre("readings:1", "readings:2"));
  EXPECT_EQ(why.inputs()[1].time(), at(2));
  EXPECT_EQ(why.inputs()[1]["wh"].integer(), 20);
  EXPECT_THAT(ids(why.result().parents()), ElementsAre("totals:1", "totals:2", "readings:2"));
  ASSERT_EQ(why.steps().size(), 2);
  EXPECT_EQ(why.steps()[0]["wh"].integer(), 2);
  EXPECT_THAT(ids(why.steps()[0].parents()), ElementsAre("totals:2", "readings:1"));
  EXPECT_THAT(ids(why.steps()[1].parents()), ElementsAre("readings:1", "readings:2"));
  EXPECT_EQ(meters.why(low).result().id(), "totals:0");
}

TEST(Why, ShowsOnceAStepThatOnlyASharedPaneHolds) {
  Meters meters;
  Group group;
  group.collect(meters.total(1, {meters.read(1)}));
  group.collect(meters.read(2));
  const Handle pane = meters.seal(group);
  const Explanation why =
      meters.why(meters.alert(3, {meters.total(2, {pane}), meters.total(3, {pane})}));
  ASSERT_EQ(why.steps().size(), 3);
  EXPECT_THAT(ids(why.steps()[0].parents()), ElementsAre("totals:3", "readings:2"));
  EXPECT_THAT(ids(why.steps()[1].parents()), ElementsAre("totals:3", "readings:2"));
}

TEST(Cells, OfEveryTypeAndSizeComeBackFromRowsAndBatches) {
  Tracker tracker;
  const std::vector<Field> fields{{"flag", HEADWATER_BOOLEAN},
                                  {"note", HEADWATER_TEXT},
                                  {"n", HEADWATER_BIGINT},
                                  {"raw", HEADWATER_BYTEA},
                                  {"x", HEADWATER_DOUBLE}};
  const Source table = tracker.table("things", fields, "");
  std::vector<ColumnBuilder> builders;
  builders.reserve(fields.size());
  for (const Field& field : fields) builders.emplace_back(field.type);
  const auto note = [](std::size_t row) { return std::string(row * row, 'a' + row % 26); };

  constexpr std::size_t kRows = 300;
  std::vector<Handle> handles;
  for (std::size_t row = 0; row < kRows; ++row) {
    const std::string text = note(row);
    const Value values[] = {row % 2 == 0, text, row % 3 == 0 ? Value() : Value(row),
                            row % 5 == 0 ? Value() : Bytes{{"\0\xff", 2}}, NAN};
    handles.push_back(tracker.input(table, values));
    for (std::size_t i = 0; i < fields.size(); ++i) builders[i].add(values[i]);
  }
  std::vector<headwater_column> columns(builders.size());
  std::ranges::transform(builders, columns.begin(), &ColumnBuilder::column);
  for (Handle& handle : tracker.input_batch(table, {kRows, columns.size(), columns.data()})) {
    handles.push_back(std::move(handle));
  }

  const Explanation why =
      tracker.why(tracker.emit(tracker.output("all", {}), at(0), {}, handles).handle);
  ASSERT_EQ(why.inputs().size(), 2 * kRows);
  for (const Row input : why.inputs()) {
    const std::size_t row = (input->id.number - 1) % kRows;
    EXPECT_EQ(input.time(), kNoTime);
    EXPECT_EQ(input["flag"].boolean(), row % 2 == 0);
    EXPECT_TRUE(input["note"].string() == note(row));
    EXPECT_TRUE(row % 3 == 0 ? input["n"].is_null() : std::cmp_equal(input["n"].integer(), row));
    EXPECT_TRUE(row % 5 == 0 ? input["raw"].is_null()
                             : input["raw"].bytes().data == std::string_view("\0\xff", 2));
    EXPECT_TRUE(std::isnan(input["x"].real()));
  }
}

TEST(Ids, CountOnInEachPartitionFromTheLastThatWasGiven) {
  Meters meters;
  const std::vector<Field> fields{{"ts", HEADWATER_TIMESTAMP}, {"wh", HEADWATER_BIGINT}};
  EXPECT_EQ(meters.table("readings", fields, "ts"), meters.readings);
  const Source third = meters.table("readings", fields, "ts", 3);
  const Handle result = meters.alert(
      0, {meters.input(third, {at(0), 0}), meters.input(meters.readings, {at(0), 0}, 0),
          meters.input(meters.readings, {at(0), 0}, 41), meters.read(0)});
  EXPECT_THAT(ids(meters.why(result).inputs()),
              ElementsAre("readings:0", "readings:41", "readings:42", "readings.3:1"));
}

TEST(Batches, GoThroughEveryCall) {
  Meters meters;
  const std::int64_t times[] = {1, 2, 3, 4};
  const std::uint64_t numbers[] = {7, 5, 9, 8};
  const headwater_column columns[] = {{HEADWATER_TIMESTAMP, 0, times},
                                      {HEADWATER_BIGINT, 0, times}};
  const headwater_batch readings{4, 2, columns, numbers};
  headwater_handle inputs[4];
  check(headwater_tracker_input_batch(meters.get(), meters.readings, &readings, inputs));

  Group odd;
  Group even;
  headwater_group* const groups[] = {odd.get(), even.get(), odd.get(), even.get()};
  headwater_handle_retain_batch(inputs, 4);
  check(headwater_group_collect_batch(groups, inputs, 4));
  headwater_handle panes[2];
  check(headwater_tracker_seal_batch(meters.get(), groups, 2, panes));

  const headwater_batch two_totals{2, 1, columns + 1};
  headwater_handle totals[2];
  check(headwater_tracker_derive_batch(meters.get(), meters.totals, times, &two_totals, panes,
                                       nullptr, totals));
  const headwater_batch two{2};
  const headwater_handle parents[] = {totals[0], totals[1], inputs[0]};
  const std::uint32_t offsets[] = {0, 1, 3};
  headwater_handle joined[2];
  check(headwater_tracker_derive_batch(meters.get(), HEADWATER_NO_STEP, nullptr, &two, parents,
                                       offsets, joined));
  std::uint64_t first = 0;
  headwater_handle results[2];
  check(headwater_tracker_emit_batch(meters.get(), meters.alerts, times, &two, joined, nullptr,
                                     nullptr, nullptr));
  check(headwater_tracker_emit_batch(meters.get(), meters.alerts, times, &two, joined, nullptr,
                                     &first, results));
  headwater_handle_release_batch(inputs, 4);
  for (const headwater_handle* pair : {panes, totals, joined}) {
    headwater_handle_release_batch(pair, 2);
  }

  EXPECT_EQ(first, 3);
  EXPECT_THAT(ids(meters.why(Handle(results[0])).inputs()),
              ElementsAre("readings:7", "readings:9"));
  const Explanation why = meters.why(Handle(results[1]));
  EXPECT_EQ(why.result().id(), "alerts:4");
  EXPECT_EQ(why.steps()[0]["wh"].integer(), 2);
  EXPECT_THAT(ids(why.inputs()), ElementsAre("readings:5", "readings:7", "readings:8"));
  EXPECT_EQ(meters.finish(), 0);
}

TEST(Groups, MergeEitherWayAndAreEmptyAfterSealing) {
  Meters meters;
  Group one;
  Group other;
  for (int i = 0; i < 3; ++i) (i == 0 ? one : other).collect(meters.read(i));
  one.merge(other);
  other.collect(meters.read(3));
  one.merge(other);
  one.merge(one);
  EXPECT_FALSE(meters.seal(other));
  EXPECT_EQ(meters.why(meters.alert(4, {meters.seal(one)})).inputs().size(), 4);
  EXPECT_FALSE(meters.seal(one));
  EXPECT_EQ(meters.finish(), 0);
}

TEST(ProvenanceOff, GivesZeroHandlesAndTheSameNumbers) {
  Meters meters({{"provenance", "off"}});
  Group group;
  group.collect(meters.read(1));
  const Handle total = meters.total(1, {meters.seal(group)});
  EXPECT_FALSE(total);
  EXPECT_EQ(meters.emit(meters.alerts, at(1), {}, {total}).number, 1);
  EXPECT_EQ(meters.emit(meters.alerts, at(1), {}, {total}).number, 2);
  expect_error(HEADWATER_OUT_OF_ORDER, "provenance is off", [&] { meters.why(total); });
  EXPECT_EQ(bytes_held(meters), 0);
}

TEST(Rule1, OverlappingWindowsCostARowNothingMore) {
  Meters meters;
  Group group;
  for (int i = 0; i < 100'000; ++i) group.collect(meters.read(i));
  const Handle pane = meters.seal(group);
  const std::size_t before = bytes_held(meters);
  EXPECT_LT(before, 100'000 * 56);

  std::vector<Handle> windows(100);
  for (Handle& window : windows) window = meters.total(0, {pane});
  EXPECT_LT(bytes_held(meters) - before, 100'000);
  EXPECT_EQ(meters.why(windows.back()).inputs().size(), 100'000);
}

TEST(Rule2, MemoryFollowsTheCounts) {
  Meters meters;
  std::vector<Handle> survivors;
  std::size_t first_day = 0;
  for (int day = 0; day < 20; ++day) {
    Group window;
    for (int i = 0; i < 10'000; ++i) {
      Handle reading = meters.read(i);
      if (i % 500 == 0) survivors.push_back(reading);
      window.collect(std::move(reading));
    }
    if (day == 0) first_day = bytes_held(meters);
  }
  EXPECT_LT(bytes_held(meters), first_day * 5 / 4);
  survivors.clear();
  EXPECT_LE(bytes_held(meters), 32 << 10);
}

TEST(Rule3, AnExplanationKeepsNothingAliveAndOutlivesItsTracker) {
  Watched watched;
  std::optional<Meters> meters(std::in_place, Options(), &watched.feed);
  const Explanation why = meters->why(meters->alert(2, {meters->total(5, {meters->read(1, 5)})}));
  EXPECT_THAT(watched.news(),
              ElementsAre("input readings:1", "alerts:1 from readings:1", "expired readings:1"));
  meters.reset();
  EXPECT_EQ(why.inputs()[0].id(), "readings:1");
  EXPECT_EQ(why.steps()[0]["wh"].integer(), 5);
}

TEST(Rule4, ALadderWithEndlesslyManyPathsIsWalkedOnce) {
  for (const bool steps : {false, true}) {
    Meters meters;
    Handle left = meters.read(1);
    Handle right = meters.read(2);
    for (int rung = 0; rung < 200; ++rung) {
      const Handle both[] = {left, right};
      left = steps ? meters.total(rung, both) : meters.derive(both);
      right = steps ? meters.total(rung, both) : meters.derive(both);
    }
    const Explanation why = meters.why(meters.alert(3, {left, right}));
    EXPECT_EQ(why.inputs().size(), 2);
    EXPECT_EQ(why.steps().size(), steps ? 400 : 0);
  }
}

// Walking the chain for each window would take 2 * 10^10 steps, and the test would time out.
TEST(Rule4, ALongChainThatManyStepsShareIsNotWalkedForEach) {
  Meters meters;
  const Handle tariff = meters.total(7, {meters.read(0)});
  Handle chain = meters.read(1);
  for (int i = 0; i < 200'000; ++i) chain = meters.derive({chain, tariff});
  std::vector<Handle> windows(100'000);
  for (Handle& window : windows) window = meters.total(0, {chain});
  const Explanation why = meters.why(meters.alert(2, windows));
  ASSERT_EQ(why.steps().size(), 100'001);
  for (const std::size_t window : {0, 1, 2, 99'999}) {
    EXPECT_THAT(ids(why.steps()[window].parents()), ElementsAre("totals:100001", "readings:2"));
  }
}

// Each row's parents are worked out by sets, beside the tracker.
TEST(Why, AgreesWithSetsOnRandomGraphs) {
  for (unsigned seed = 1; seed <= 30; ++seed) {
    std::minstd_rand random(seed);
    Meters meters;
    std::vector<std::pair<Handle, std::set<std::int64_t>>> values;  // and the rows that it shows
    std::map<std::int64_t, std::set<std::int64_t>> parents_of;
    Group steps;
    for (std::int64_t row = 0; row < 400; ++row) {
      if (row < 3 || random() % 40 == 0) {
        values.emplace_back(meters.read(0, row), std::set{row});
        continue;
      }
      std::vector<Handle> parents;
      std::set<std::int64_t> shown;
      for (auto count = 2 + random() % 2; count > 0; --count) {
        const auto& [handle, rows] = values[values.size() - 1 - random() % 3];
        parents.push_back(handle);
        shown.insert(rows.begin(), rows.end());
      }
      if (random() % 8 != 0) {
        values.emplace_back(meters.derive(parents), shown);
        continue;
      }
      parents_of[row] = shown;
      values.emplace_back(meters.total(row, parents), std::set{row});
      steps.collect(values.back().first);
    }
    values.clear();

    const Explanation why = meters.why(meters.alert(0, {meters.seal(steps)}));
    ASSERT_EQ(why.steps().size(), parents_of.size());
    for (const Row step : why.steps()) {
      std::vector<std::int64_t> found;
      for (const Row parent : step.parents()) {
        found.push_back(parent["wh"].integer());
        EXPECT_GT(&*parent, &*step);
      }
      std::ranges::sort(found);
      EXPECT_TRUE(std::ranges::equal(found, parents_of[step["wh"].integer()])) << "seed " << seed;
    }
  }
}

void* explain_and_free_a_chain(void*) {
  const std::size_t length = from_environment("HEADWATER_TEST_CHAIN", 10'000'000);
  const std::size_t step_every = from_environment("HEADWATER_TEST_STEP_EVERY", 100);
  Meters meters;
  const Handle tariff = meters.read(0);
  const Value wh(0);
  // A second parent makes each derivation a node.
  headwater_handle parents[] = {tariff.get(), meters.read(1).detach()};
  for (std::size_t i = 1; i <= length; ++i) {
    const bool is_step = i % step_every == 0;
    headwater_handle next = 0;
    check(headwater_tracker_derive(meters.get(), is_step ? meters.totals : HEADWATER_NO_STEP, 0,
                                   &*wh, is_step ? 1 : 0, parents, 2, &next));
    headwater_handle_release(parents[1]);
    parents[1] = next;
  }
  const Explanation why = meters.why(meters.alert(2, {Handle(parents[1])}));
  EXPECT_EQ(why.steps().size(), length / step_every);
  EXPECT_THAT(ids(why.inputs()), ElementsAre("readings:1", "readings:2"));
  EXPECT_LE(bytes_held(meters), 256 << 10);
  return nullptr;
}

TEST(Rule4, TenMillionDerivationsAreExplainedAndFreedOnASmallStack) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  ASSERT_EQ(pthread_attr_setstacksize(&attributes, 256 << 10), 0);
  pthread_t thread;
  ASSERT_EQ(pthread_create(&thread, &attributes, explain_and_free_a_chain, nullptr), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

TEST(Handles, OutliveTheirTracker) {
  Group group;
  Handle step;
  std::weak_ptr<void> core;
  {
    Meters meters;
    core = meters.get()->core;
    step = meters.total(1, {meters.read(1), meters.read(2)});
    group.collect(meters.read(3));
  }
  group.collect(step);
  step = {};
  EXPECT_FALSE(core.expired());
  group = {};
  EXPECT_TRUE(core.expired());
}

TEST(Handles, ACountThatWouldOverflowSticks) {
  hw::tracker::AncestryNode node;
  node.count = hw::tracker::AncestryNode::kSaturated - 1;
  for (int i = 0; i < 3; ++i) node.retain();
  const std::uint32_t stuck = node.count;
  EXPECT_GE(stuck, hw::tracker::AncestryNode::kSaturated);
  node.retain();
  EXPECT_FALSE(node.drop());
  EXPECT_FALSE(node.drop());
  EXPECT_EQ(node.count, stuck);
}

}  // namespace
}  // namespace tracker_test

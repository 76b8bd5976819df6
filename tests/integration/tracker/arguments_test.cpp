// Calls that must be refused, and must lose nothing.

#include "tests/integration/tracker/fixture.hpp"

namespace tracker_test {
namespace {

template <class Call>
void expect_invalid(std::string_view words, const Call& call) {
  expect_error(HEADWATER_INVALID_ARGUMENT, words, call);
}

void expect_refused(std::string_view words, headwater_error* error) {
  expect_invalid(words, [&] { check(error); });
}

TEST(Arguments, Options) {
  expect_error(HEADWATER_UNKNOWN_OPTION, "horizin", [] { Tracker({{"horizin", "1 day"}}); });
  expect_error(HEADWATER_INVALID_OPTION, "horizon", [] { Tracker({{"horizon", "soon"}}); });
  expect_error(HEADWATER_INVALID_OPTION, "needs a feed", [] {
    Tracker({{"provenance", "forward"}});
  });
  Feed feed;
  const Tracker first({}, &feed);
  expect_error(HEADWATER_OUT_OF_ORDER, "already", [&] { Tracker({}, &feed); });
}

TEST(Arguments, Declarations) {
  Meters meters;
  const Field wh{"wh", HEADWATER_BIGINT};
  expect_invalid("1 to 255 bytes", [&] { meters.view("", {}); });
  expect_invalid("control", [&] { meters.view("totals", {{"\x1b[2J", HEADWATER_BIGINT}}); });
  expect_invalid("which ids use", [&] { meters.view("a:b", {}); });
  expect_invalid("UTF-8", [&] { meters.view("\xff", {}); });
  expect_invalid("two columns named wh", [&] { meters.view("v", {wh, wh}); });
  expect_invalid("type of a column", [&] { meters.view("v", {{"x", HEADWATER_NULL}}); });
  expect_invalid("TIMESTAMP", [&] { meters.table("t", {wh}, "wh"); });
  expect_invalid("already a view", [&] { meters.output("totals", {wh}); });
  expect_invalid("has the columns (wh BIGINT)", [&] { meters.view("totals", {}); });
  expect_error(HEADWATER_LIMIT, "1000 columns", [&] { meters.view("v", std::vector(1001, wh)); });

  headwater_stream stream{text("v"), nullptr, 0, HEADWATER_VIEW, -1};
  Source source = 1;
  expect_refused("partition must be 0",
                 headwater_tracker_declare(meters.get(), &stream, 1, &source));
  EXPECT_EQ(source, 0);
  stream.kind = 9;
  expect_refused("a table, a view or",
                 headwater_tracker_declare(meters.get(), &stream, 0, &source));
}

TEST(Arguments, MalformedRowsUseUpNoNumber) {
  Meters meters;
  const Source notes = meters.view("notes", {{"text", HEADWATER_TEXT}});
  expect_invalid("2 columns", [&] { meters.input(meters.readings, {at(1)}); });
  expect_invalid("wh is BIGINT", [&] { meters.input(meters.readings, {at(1), 0.5}); });
  expect_invalid("ts is NULL", [&] { meters.input(meters.readings, {Value(), 1}); });
  expect_invalid("ts is outside the years", [&] { meters.input(meters.readings, {kNoTime, 1}); });
  expect_invalid("outside the years", [&] { meters.emit(meters.alerts, kNoTime, {}, {}); });
  expect_invalid("outside the years", [&] { meters.advance(Time::max()); });
  expect_invalid("text is not UTF-8", [&] { meters.derive(notes, at(1), {"\xff"}, {}); });
  expect_error(HEADWATER_LIMIT, "16 MiB",
               [&] { meters.derive(notes, at(1), {std::string((16 << 20) + 1, 'x')}, {}); });

  const std::int64_t times[] = {1, INT64_MAX, 3};
  const headwater_column columns[] = {{HEADWATER_TIMESTAMP, 0, times},
                                      {HEADWATER_BIGINT, 0, times}};
  const headwater_batch batch{3, 2, columns};
  headwater_handle handles[] = {1, 1, 1};
  expect_refused("row 1 of the batch",
                 headwater_tracker_input_batch(meters.get(), meters.readings, &batch, handles));
  EXPECT_THAT(handles, ElementsAre(0, 0, 0));

  const Explanation why = meters.why(meters.alert(1, {meters.read(1)}));
  EXPECT_EQ(why.result().id(), "alerts:1");
  EXPECT_THAT(ids(why.inputs()), ElementsAre("readings:1"));
  EXPECT_EQ(meters.finish(), 0);
}

TEST(Arguments, SourcesOfTheWrongKind) {
  Meters meters;
  expect_invalid("was not declared", [&] { meters.input(0, {}); });
  expect_invalid("was not declared", [&] { meters.emit(UINT32_MAX, at(1), {}, {}); });
  expect_invalid("takes a table", [&] { meters.input(meters.totals, {1}); });
  expect_invalid("takes a view", [&] { meters.derive(meters.alerts, at(1), {}, {}); });
  expect_invalid("takes an output", [&] { meters.emit(meters.totals, at(1), {1}, {}); });
  expect_invalid("need a view", [&] { meters.derive(HEADWATER_NO_STEP, at(1), {1}, {}); });
  expect_invalid("a result or a step", [&] { meters.why(meters.read(1)); });
  expect_invalid("a result or a step", [&] { meters.why({}); });
}

TEST(Arguments, HandlesOfAnotherTracker) {
  Meters meters;
  Meters other;
  {
    const Handle foreign = other.total(1, {});
    Group ours;
    Group theirs;
    ours.collect(meters.read(1));
    theirs.collect(foreign);
    expect_invalid("another tracker", [&] { meters.derive({foreign}); });
    expect_invalid("another tracker", [&] { meters.total(1, {meters.read(2), foreign}); });
    expect_invalid("another tracker", [&] { meters.alert(1, {foreign}); });
    expect_invalid("another tracker", [&] { meters.why(foreign); });
    expect_invalid("another tracker", [&] { meters.export_ancestry({foreign}); });
    expect_invalid("another tracker", [&] { meters.seal(theirs); });
    expect_invalid("another tracker", [&] { ours.collect(foreign); });
    expect_invalid("another tracker", [&] { ours.merge(theirs); });

    headwater_group* const groups[] = {ours.get(), ours.get()};
    const headwater_handle mixed[] = {meters.read(3).detach(), Handle(foreign).detach()};
    expect_refused("another tracker", headwater_group_collect_batch(groups, mixed, 2));
    EXPECT_THAT(ids(meters.why(meters.alert(4, {meters.seal(ours)})).inputs()),
                ElementsAre("readings:1"));
  }
  EXPECT_EQ(meters.finish(), 0);
  EXPECT_EQ(other.finish(), 0);
}

TEST(Arguments, NullPointersAndBadOffsets) {
  Meters meters;
  headwater_tracker* tracker = meters.get();
  headwater_handle handle = 0;
  const headwater_batch one{1};
  const std::uint32_t backwards[] = {1, 0};
  expect_refused("tracker is NULL", headwater_tracker_open(nullptr, nullptr, nullptr));
  expect_refused("tracker is NULL", headwater_tracker_finish(nullptr, nullptr));
  expect_refused("source is NULL", headwater_tracker_declare(tracker, nullptr, 0, nullptr));
  expect_refused("values is NULL",
                 headwater_tracker_input(tracker, meters.readings, nullptr, nullptr, 2, &handle));
  expect_refused("batch is NULL",
                 headwater_tracker_input_batch(tracker, meters.readings, nullptr, &handle));
  expect_refused("handles is NULL",
                 headwater_tracker_input_batch(tracker, meters.readings, &one, nullptr));
  expect_refused("parents is NULL",
                 headwater_tracker_derive(tracker, 0, 0, nullptr, 0, nullptr, 1, &handle));
  const headwater_handle none = 0;
  expect_refused("never decrease", headwater_tracker_derive_batch(tracker, 0, nullptr, &one, &none,
                                                                  backwards, &handle));
  expect_refused("times is NULL",
                 headwater_tracker_emit_batch(tracker, meters.alerts, nullptr, &one, &none, nullptr,
                                              nullptr, nullptr));
  expect_refused("explanation is NULL", headwater_tracker_why(tracker, 0, nullptr));
  expect_refused("group is NULL", headwater_group_collect(nullptr, meters.read(1).detach()));
  expect_refused("groups is NULL", headwater_tracker_seal_batch(tracker, nullptr, 1, &handle));
  expect_refused("ancestry is NULL", headwater_tracker_export(tracker, &none, 1, nullptr));
  expect_refused("bytes is NULL", headwater_tracker_import(tracker, {nullptr, 8}, 1, &handle));
  headwater_handle_retain_batch(nullptr, 1);
  headwater_handle_release_batch(nullptr, 1);
  headwater_tracker_free(nullptr);
  headwater_group_free(nullptr);
  headwater_ancestry_free(nullptr);
  EXPECT_EQ(meters.finish(), 0);
}

}  // namespace
}  // namespace tracker_test

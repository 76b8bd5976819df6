// The numbers that a program gives its inputs.

#include <array>
#include <thread>

#include "tests/integration/tracker/fixture.hpp"
#include "tests/support/scratch.hpp"

namespace tracker_test {
namespace {

Handle numbered(Meters& meters, std::optional<std::uint64_t> number, std::int64_t wh = 0) {
  return meters.input(meters.readings, {at(0), wh}, number);
}

void expect_repeat(Meters& meters, std::optional<std::uint64_t> number, const std::string& id) {
  expect_error(HEADWATER_INVALID_ARGUMENT, id + " repeats", [&] { numbered(meters, number); });
}

TEST(Numbers, OneThatIsStillHeldIsRefused) {
  for (const std::uint64_t number : {std::uint64_t{0}, std::uint64_t{7}, UINT64_MAX}) {
    Meters meters;
    Handle step = meters.total(0, {numbered(meters, number)});
    expect_repeat(meters, number, "readings:" + std::to_string(number));
    step = {};
    EXPECT_TRUE(numbered(meters, number));
  }
}

TEST(Numbers, CountingOnCannotRunIntoAHeldOne) {
  Meters meters;
  const Handle counted = numbered(meters, {});
  expect_repeat(meters, 1, "readings:1");
  const Handle later = numbered(meters, 5);
  const Handle earlier = numbered(meters, 4);
  expect_repeat(meters, {}, "readings:5");
}

TEST(Numbers, MayComeInAnyOrderAndRecurInOtherPartitions) {
  Watched watched;
  Meters meters({}, &watched.feed);
  const Source other =
      meters.table("readings", {{"ts", HEADWATER_TIMESTAMP}, {"wh", HEADWATER_BIGINT}}, "ts", 2);
  meters.alert(0, {numbered(meters, UINT64_MAX), numbered(meters, 9), numbered(meters, 0),
                   meters.input(other, {at(0), 0}, 9)});
  EXPECT_THAT(watched.news(), testing::Contains("alerts:1 from readings:0 readings:9 "
                                                "readings:18446744073709551615 readings.2:9"));
}

TEST(Numbers, ABatchWithARepeatMakesNothing) {
  Meters meters;
  const std::array<std::int64_t, 3> cells{};
  const headwater_column columns[] = {{HEADWATER_TIMESTAMP, 0, cells.data()},
                                      {HEADWATER_BIGINT, 0, cells.data()}};
  const std::uint64_t numbers[] = {3, 4, 3};
  expect_error(HEADWATER_INVALID_ARGUMENT, "readings:3 repeats", [&] {
    meters.input_batch(meters.readings, {3, 2, columns, numbers});
  });
  EXPECT_EQ(meters.input_batch(meters.readings, {2, 2, columns, numbers}).size(), 2U);
  EXPECT_EQ(meters.finish(), 0U);
}

TEST(Numbers, OneThatComesAgainAfterItsExpiryIsAnnouncedAgain) {
  const test::Scratch scratch;
  Watched watched;
  watched.feed.journal(scratch.path());
  Meters meters({}, &watched.feed);
  for (const int wh : {10, 20, 30}) meters.alert(0, {numbered(meters, 7, wh)});
  meters.finish();
  ASSERT_TRUE(watched.feed.drain());

  const Strings news = watched.news();
  EXPECT_EQ(std::ranges::count(news, "input readings:7"), 3);
  EXPECT_EQ(std::ranges::count(news, "expired readings:7"), 3);
}

TEST(Numbers, OfThreadsThatRaceForEachOnlyOneWins) {
  constexpr std::uint64_t kCount = 2'000;
  Meters meters;
  std::array<std::vector<Handle>, 3> won;
  {
    std::vector<std::jthread> threads;
    threads.reserve(won.size());
    for (std::vector<Handle>& own : won) {
      threads.emplace_back([&] {
        for (std::uint64_t number = 0; number < kCount; ++number) {
          try {
            own.push_back(numbered(meters, number));
          } catch (const Error& error) {
            EXPECT_EQ(error.code(), HEADWATER_INVALID_ARGUMENT);
          }
        }
      });
    }
  }
  EXPECT_EQ(won[0].size() + won[1].size() + won[2].size(), kCount);
}

}  // namespace
}  // namespace tracker_test

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "runtime/state/due_queue.hpp"
#include "runtime/state/time_list.hpp"
#include "tests/support/setting.hpp"

// The two structures that keep rows in order of time, held against std::set.
namespace hw::engine {
namespace {

TEST(DueQueue, GivesRowsByTimeAndThenArrival) {
  std::mt19937_64 random(headwater::test::setting("HEADWATER_SEED", 1));
  DueQueue queue;
  std::set<std::pair<Time, std::uint32_t>> model;
  Time limit = -50'000;
  for (std::uint32_t row = 0; row < 50'000; ++row) {
    const Time due = limit - 5 + static_cast<Time>(random() % (std::uint64_t{1} << random() % 14));
    queue.push(due, row);
    model.emplace(due, row);
    if (random() % 20 != 0) continue;
    limit += static_cast<Time>(random() % 100);
    const std::size_t most = random() % 60;
    Buffer<std::uint32_t> given;
    queue.pop(limit, most, given);
    std::vector<std::uint32_t> expected;
    while (expected.size() < most && !model.empty() && model.begin()->first <= limit)
      expected.push_back(model.extract(model.begin()).value().second);
    ASSERT_EQ(std::vector(given.begin(), given.end()), expected) << row;
    ASSERT_EQ(queue.size(), model.size());
  }
}

TEST(TimeList, FindsARangeWhateverOrderItWasFilledIn) {
  constexpr std::uint32_t kRows = 5000;
  std::mt19937 random(headwater::test::setting("HEADWATER_SEED", 1));
  TimeList list;
  std::set<TimeList::Entry> model;
  std::vector<std::uint8_t> flags(kRows);
  std::size_t bytes = 0;
  for (std::uint32_t row = 0; row < kRows; ++row) {
    const TimeList::Entry entry{static_cast<Time>(random() % 1000), row};
    list.insert(entry, bytes);
    model.insert(entry);
    flags[row] = random() % 2;
    if (row % 50 != 0) continue;
    const TimeList::Entry from{static_cast<Time>(random() % 1000), 0};
    const Time latest = from.time + static_cast<Time>(random() % 300);
    if (row % 500 == 0) {
      list.erase_flagged(from, latest, flags.data(), bytes);
      std::erase_if(model, [&](auto each) {
        return each >= from && each.time <= latest && flags[each.row] != 0;
      });
    }
    std::vector<TimeList::Entry> found;
    list.for_each(from, latest, [&](TimeList::Entry each) {
      found.push_back(each);
      return true;
    });
    ASSERT_TRUE(found == std::vector(model.lower_bound(from), model.lower_bound({latest + 1, 0})))
        << row;
  }
}

}  // namespace
}  // namespace hw::engine

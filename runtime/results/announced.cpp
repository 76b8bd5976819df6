#include "runtime/results/announced.hpp"

namespace hw::engine {

bool Announced::add(Store& store, std::uint64_t number, Time time) {
  Page& page = pages_[{&store, number / kNumbersInPage}];
  if (page.is_live[number % kNumbersInPage]) return false;
  // A lookup table's rows stay until the end.
  by_time_[time == kNoTime ? kEndOfTime - 1 : time].push_back({&store, number});
  page.is_live.set(number % kNumbersInPage);
  ++page.count;
  return true;
}

void Announced::expire(Time horizon) {
  for (; !by_time_.empty() && by_time_.begin()->first < horizon; by_time_.erase(by_time_.begin())) {
    for (const auto [store, number] : by_time_.begin()->second) {
      store->expired.push_back(number);
      const auto page = pages_.find({store, number / kNumbersInPage});
      page->second.is_live.reset(number % kNumbersInPage);
      if (--page->second.count == 0) pages_.erase(page);
    }
  }
}

}  // namespace hw::engine

#pragma once

#include <headwater.hpp>
#include <map>
#include <stdexcept>
#include <unordered_set>

#include "tests/integration/soak/grid.hpp"

namespace headwater::soak {

inline void require(bool holds, const char* fault) {
  if (!holds) throw std::runtime_error(fault);
}

// Holds what one subscriber sees against the rules of a feed, and against the rows that went in.
class Auditor {
 public:
  void check(Event event) {
    switch (event.kind()) {
      case HEADWATER_EVENT_SNAPSHOT:
        live_.clear();
        last_numbers_.clear();
        [[fallthrough]];
      case HEADWATER_EVENT_INPUTS:
        for (const Row input : event.rows()) {
          check_input(input);
          require(live_.insert(input->id.number).second, "a live input was announced again");
        }
        break;
      case HEADWATER_EVENT_RESULT:
        check_result(event.explanation().result(), event.explanation().inputs());
        break;
      case HEADWATER_EVENT_EXPIRED:
        for (const Row input : event.rows()) {
          require(live_.erase(input->id.number) == 1, "an input expired that was not live");
        }
        break;
      case HEADWATER_EVENT_WATERMARK:
        require(event.time() >= watermark_, "the watermark went back");
        watermark_ = event.time();
        break;
      case HEADWATER_EVENT_GAP:
        ++gaps;
        break;
      case HEADWATER_EVENT_END:
        require(live_.empty(), "inputs outlived the run");
        has_ended = true;
        break;
      default:
        break;
    }
  }

  std::int64_t results = 0;
  std::int64_t gaps = 0;
  bool has_ended = false;

 private:
  static Reading check_input(Row input) {
    const Reading seen{input->time, input->values[1].integer, input->values[2].integer};
    require(seen == reading(input->id.number), "an input is not the row that was pushed");
    return seen;
  }

  void check_result(Row result, Rows inputs) {
    std::int64_t sum = 0;
    for (const Row input : inputs) {
      require(live_.contains(input->id.number), "a result has an input that is not live");
      const Reading seen = check_input(input);
      require(seen.meter == result->values[0].integer, "a result has another meter's input");
      sum += seen.wh;
    }
    require(std::ssize(inputs) == result->values[1].integer && sum == result->values[2].integer,
            "a result does not follow from its inputs");
    require(result.time() >= watermark_, "a result came behind the watermark");
    std::uint64_t& last = last_numbers_[std::string(result.stream().name())];
    require(last == 0 || result->id.number == last + 1, "a result was skipped or repeated");
    last = result->id.number;
    ++results;
  }

  std::unordered_set<std::uint64_t> live_;
  std::map<std::string, std::uint64_t> last_numbers_;  // by view, since the last snapshot
  Time watermark_ = kNoTime;
};

}  // namespace headwater::soak

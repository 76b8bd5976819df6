#pragma once

#include <memory>
#include <string>

#include "runtime/base/time.hpp"

namespace hw {

// Where the windows of a TUMBLE or HOP lie. They are numbered in order of time, and both their
// starts and their ends never go back.
//
// In a time zone, they start and end at fixed readings of the local clock, counted from the
// midnight of 1970-01-01. A reading that a clock change skips counts as the moment of the change.
// One that comes twice counts the first time for windows of whole days; shorter ones are measured
// in elapsed time from each local midnight, so that an hour stays an hour. Daily windows do not
// count a day that the zone left out, as on moving across the date line.
class WindowGrid {
 public:
  // `zone` is an IANA name, or empty for UTC. Throws Code::invalid_argument, with a message for
  // the query's author, for an unknown zone or sizes that cannot be laid out.
  WindowGrid(Duration slide, Duration size, const std::string& zone);

  Time start(std::int64_t window) const;
  Time end(std::int64_t window) const;

  // The windows that hold `time` are first_at(time) to last_at(time): none, between two of a HOP.
  std::int64_t first_at(Time time) const;
  std::int64_t last_at(Time time) const;

  Duration slide() const { return slide_; }
  Duration size() const { return size_; }
  // Bounds on end - start, which clock changes move away from size().
  Duration shortest() const;
  Duration longest() const;

 private:
  struct Zone;

  bool spans_local_days() const { return zone_ && slide_ >= kDay && size_ % kDay == 0; }

  // For a slide of whole days: midnights are readings of the local clock, less the days left out.
  Time time_of(Time midnight) const;
  Time midnight_before(Time time) const;

  Duration slide_;
  Duration size_;
  std::shared_ptr<const Zone> zone_;
};

}  // namespace hw

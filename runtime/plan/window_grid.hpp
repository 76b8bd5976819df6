#pragma once

#include <memory>
#include <string>

#include "runtime/base/time.hpp"

namespace hw {

class TimeZone;

// A fixed length, or a number of calendar months.
struct WindowLength {
  // A month counts as 31 days.
  Duration at_most() const { return fixed + months * 31 * kDay; }

  Duration fixed = 0;
  std::int64_t months = 0;
};

// The boundaries of the windows of a TUMBLE, HOP or CUMULATE. Windows are numbered in order of
// time: neither starts nor ends ever decrease.
//
// In a time zone, windows start and end at fixed local times, counted from midnight on 1970-01-01.
// A local time that a clock change skips means the instant of the change. For windows of whole
// days, a local time that occurs twice means the first. Shorter windows are measured in elapsed
// time from each local midnight, so that an hour stays an hour. Daily windows do not count a day
// that the zone skipped by moving across the date line. An offset moves all the boundaries, in
// local time if they are whole days or months apart.
class WindowGrid {
 public:
  // `zone` is an IANA name, or empty for UTC. Throws Code::invalid_argument, with a message for
  // the query's author, for an unknown zone or sizes that cannot be laid out.
  WindowGrid(WindowLength slide, WindowLength size, const std::string& zone, Duration offset = 0);
  // Windows that end every `step`, and start with the latest multiple of `size`.
  static WindowGrid cumulating(WindowLength step, WindowLength size, const std::string& zone,
                               Duration offset);

  Time start(std::int64_t window) const;
  Time end(std::int64_t window) const;

  // The windows that contain `time` are first_at(time) to last_at(time). That range is empty in a
  // gap between the windows of a HOP.
  std::int64_t first_at(Time time) const;
  std::int64_t last_at(Time time) const;

  Duration slide() const { return slide_; }
  Duration size() const { return cycles_ ? cycles_->size_ : size_; }
  bool cumulates() const { return cycles_ != nullptr; }
  // Bounds on end - start, which differs from size() across a clock change.
  Duration shortest() const;
  Duration longest() const;

 private:
  struct ZonedLayout;

  void lay_out_zone(const TimeZone& zone);
  bool is_plain() const { return offset_ == 0 && slide_months_ == 0; }
  Time month_start(std::int64_t month) const;
  // These leave `cycles_` aside.
  Time own_start(std::int64_t window) const;
  std::int64_t own_last_at(Time time) const;
  // These also leave the offset and months aside.
  Time plain_start(std::int64_t window) const;
  std::int64_t plain_first_at(Time time) const;
  std::int64_t plain_last_at(Time time) const;

  bool spans_local_days() const { return zoned_ && slide_ >= kDay && size_ % kDay == 0; }

  // For a slide of whole days, these convert between instants and local midnights. The midnights
  // are counted as if the skipped days had never been in the calendar.
  Time instant_of(Time midnight) const;
  Time midnight_before(Time time) const;

  Duration slide_;
  Duration size_;
  std::int64_t slide_months_;
  std::int64_t size_months_;
  Duration offset_;
  std::shared_ptr<const ZonedLayout> zoned_;
  std::shared_ptr<const WindowGrid> cycles_;  // of a CUMULATE: its longest windows
};

}  // namespace hw

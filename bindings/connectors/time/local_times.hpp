#pragma once

#include <cctz/time_zone.h>

#include <cstdint>
#include <optional>
#include <string>

#include "bindings/connectors/time/time_options.hpp"
#include "runtime/base/time_fields.hpp"

namespace hw::connectors {

// Supplies what a column's times leave unsaid: their year, and their offset from UTC.
class LocalTimes {
 public:
  // All that the next time may depend on.
  struct History {
    Time last = kNoTime;
    Time before_last = kNoTime;    // the last that differed from it
    std::uint64_t last_count = 0;  // of consecutive rows with that time
    std::uint64_t before_last_count = 1;
  };

  explicit LocalTimes(const TimeOptions& options);

  bool depends_on_order() const { return supplies_year_ || choice_ == Choice::by_order; }
  bool supplies_year() const { return supplies_year_; }
  History& history() { return history_; }
  const History& history() const { return history_; }

  struct Resolved {
    std::optional<Time> time;
    bool is_guess = false;  // clocks showed it twice, and nothing says which is meant
  };
  Resolved resolve(const TimeFields& fields) const;
  // Makes it the time of the row before the next.
  void remember(Time time);

 private:
  enum class Choice : std::uint8_t { unstated, earlier, later, by_order };

  std::optional<Time> with_year(TimeFields fields) const;
  Resolved in_zone(Time local, std::string_view name) const;
  bool has_clock_gone_back(Time earlier, Time later) const;

  cctz::time_zone zone_;
  bool is_utc_;
  Choice choice_ = Choice::unstated;
  Duration lateness_;
  bool supplies_year_;
  std::optional<int> first_year_;  // nothing if the host's clock tells
  History history_;
};

}  // namespace hw::connectors

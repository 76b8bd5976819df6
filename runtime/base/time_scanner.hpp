#pragma once

#include <cstddef>
#include <string_view>

#include "runtime/base/time_fields.hpp"

namespace hw {

// Takes the parts of a time from the start of a text. A call that returns false has taken nothing.
class TimeScanner {
 public:
  explicit TimeScanner(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }
  bool done() const { return rest_.empty(); }

  // How many come next.
  std::size_t digits() const {
    std::size_t count = 0;
    while (count < rest_.size() && rest_[count] >= '0' && rest_[count] <= '9') ++count;
    return count;
  }

  bool skip(char byte) {
    if (!rest_.starts_with(byte)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  // `word` is in lower case, and the text may be in any.
  bool skip_word(std::string_view word);
  void skip_spaces();

  // From `fewest` to `most` digits, as many as there are, which make a number from `low` to `high`.
  bool number(int& value, std::size_t fewest, std::size_t most, int low, int high) {
    std::size_t count = 0;
    int number = 0;
    for (; count < most && count < rest_.size() && rest_[count] >= '0' && rest_[count] <= '9';
         ++count) {
      number = number * 10 + (rest_[count] - '0');
    }
    if (count < fewest || number < low || number > high) return false;
    rest_.remove_prefix(count);
    value = number;
    return true;
  }

  // The digits after a decimal mark. Those beyond microseconds are dropped.
  bool fraction(TimeFields& fields);
  // English names, whole or short.
  bool month_name(TimeFields& fields);
  bool weekday_name(TimeFields& fields);
  bool am_or_pm(TimeFields& fields);
  // Z, +01, +0100, +01:00 or +01:00:00.
  bool offset(TimeFields& fields);
  // UTC, GMT+1, CET or Europe/Berlin.
  bool zone_name(TimeFields& fields);

 private:
  bool signed_offset(TimeFields& fields, std::size_t fewest_digits);

  std::string_view rest_;
};

}  // namespace hw

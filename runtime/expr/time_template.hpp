#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/time.hpp"

namespace hw {

// How a time is spelt for to_char and to_timestamp, or for Flink's DATE_FORMAT and TO_TIMESTAMP.
// Names are English, whatever the host's locale.
class TimeTemplate {
 public:
  enum class Syntax { postgres, java };

  TimeTemplate(std::string_view pattern, Syntax syntax);

  // Names the first part of the pattern that is not supported. Empty if there is none.
  const std::string& fault() const { return fault_; }

  // `offset` is that of the local time from UTC.
  std::string format(Time local_time, Duration offset) const;
  // The same spelling as a TimePattern, for reading.
  std::string as_strptime() const;

  // One field, or literal text.
  struct Part {
    char field;     // a directive of strftime; 'q' is the quarter, and 0 is literal text
    int width = 0;  // the fewest digits or letters; for a fraction, its digits
    enum class Case { title, upper, lower } letters = Case::title;
    std::string text{};
  };

 private:
  void read_postgres(std::string_view pattern);
  void read_java(std::string_view pattern);
  void add_text(std::string_view text);

  std::vector<Part> parts_;
  std::string fault_;
};

}  // namespace hw

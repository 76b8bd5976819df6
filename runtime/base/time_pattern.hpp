#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/time_fields.hpp"

namespace hw {

// A strptime pattern, with the additions of glibc, Python, Ruby and cctz. The C library's own
// strptime is of no use here, as it accepts directives that it then ignores.
class TimePattern {
 public:
  explicit TimePattern(std::string_view pattern);

  // Why it cannot give a time, with what to write instead. Empty if it can.
  std::string fault() const;
  bool has_year() const { return has("YyGgs"); }
  bool has_day() const { return has("djUWVs"); }

  // Only for a pattern without a fault.
  std::optional<TimeFields> scan(std::string_view text) const;

 private:
  // Directives that mean the same are stored as one of them.
  struct Step {
    char directive;  // or kLiteral, kSpaces or kFraction
    char byte = 0;
  };
  static constexpr char kLiteral = '=';
  static constexpr char kSpaces = ' ';
  static constexpr char kFraction = '.';  // a decimal mark and digits, or nothing

  void add(std::string_view pattern);
  void add_directive(std::string_view modifiers, char letter);
  bool has(std::string_view directives) const;

  std::vector<Step> steps_;
  std::string unknown_;  // the first such directive
};

}  // namespace hw

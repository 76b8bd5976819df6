#include "runtime/base/time_spellings.hpp"

#include "runtime/base/time_scanner.hpp"

namespace hw {
namespace {

class Spelling {
 public:
  Spelling(std::string_view text, TimeDigits digits, TimeFields& fields)
      : scan_(text), fewest_(digits == TimeDigits::padded ? 2 : 1), fields_(fields) {}

  bool read() {
    if (scan_.digits() == 0 && scan_.weekday_name(fields_)) skip_gap();
    const std::size_t digits = scan_.digits();
    if (digits == 8) return compact() && zone();
    if (!(digits == 4 ? year_first() : digits == 0 ? month_first() : day_first())) return false;

    if (!scan_.skip('T') && !scan_.skip('t') && !scan_.skip(':')) {
      scan_.skip(',');
      scan_.skip_spaces();
      scan_.skip_word("at ");
    }
    scan_.skip_spaces();
    if (scan_.digits() == 0) return fields_.has_year() && (scan_.done() || named_zone());
    return clock() && zone();
  }

 private:
  bool year(int& value) { return scan_.number(value, 4, 4, 0, 9999); }
  bool day(std::size_t fewest = 1) { return scan_.number(fields_.day, fewest, 2, 1, 31); }

  // What may lie on either side of a name.
  void skip_gap() {
    scan_.skip('.');
    if (scan_.skip('-') || scan_.skip('/')) return;
    scan_.skip(',');
    scan_.skip_spaces();
  }

  bool ordinal_day() {
    if (!day()) return false;
    for (const char* ending : {"st", "nd", "rd", "th"}) {
      if (scan_.skip_word(ending)) break;
    }
    skip_gap();
    return true;
  }

  // 2024-03-01, 2024/3/1, 2024-061, 2024-W09-5, 2024-Mar-01.
  bool year_first() {
    year(fields_.year);
    const char mark = scan_.done() ? '\0' : scan_.rest()[0];
    if ((mark != '-' && mark != '/' && mark != '.' && mark != ' ') || !scan_.skip(mark)) {
      return false;
    }
    const std::size_t digits = scan_.digits();
    if (digits == 1 || digits == 2) {
      const std::size_t fewest = scan_.rest().starts_with('0') ? fewest_ : 1;
      return mark != ' ' && scan_.number(fields_.month, 1, 2, 1, 12) && scan_.skip(mark) &&
             day(fewest);
    }
    if (digits == 3) return mark == '-' && scan_.number(fields_.day_of_year, 3, 3, 1, 366);
    if (mark == '-' && scan_.skip('W')) {
      std::swap(fields_.year, fields_.iso_year);
      return scan_.number(fields_.iso_week, 2, 2, 1, 53) && scan_.skip('-') &&
             scan_.number(fields_.weekday, 1, 1, 1, 7);
    }
    return scan_.month_name(fields_) && scan_.skip(mark) && day();
  }

  // March 1st, 2024. The year may also follow the time of day.
  bool month_first() {
    if (!scan_.month_name(fields_)) return false;
    skip_gap();
    return scan_.digits() <= 2 && ordinal_day() && (scan_.digits() != 4 || year(fields_.year));
  }

  // 1 Mar 2024, 01/Mar/2024, 01MAR2024.
  bool day_first() {
    if (!ordinal_day() || !scan_.month_name(fields_)) return false;
    skip_gap();
    return scan_.digits() == 4 && year(fields_.year);
  }

  // 20240301T100000. Without the T, it could be a number.
  bool compact() {
    return year(fields_.year) && scan_.number(fields_.month, 2, 2, 1, 12) && day(2) &&
           scan_.skip('T') && scan_.number(fields_.hour, 2, 2, 0, 23) &&
           scan_.number(fields_.minute, 2, 2, 0, 59) && (scan_.digits() == 0 || seconds(2));
  }

  bool seconds(std::size_t fewest) {
    return scan_.number(fields_.second, fewest, 2, 0, 60) &&
           (!(scan_.skip('.') || scan_.skip(',')) || scan_.fraction(fields_));
  }

  bool clock() {
    return scan_.number(fields_.hour, 1, 2, 0, 23) && scan_.skip(':') &&
           scan_.number(fields_.minute, fewest_, 2, 0, 59) &&
           (!scan_.skip(':') || seconds(fewest_));
  }

  bool named_zone() { return scan_.zone_name(fields_) && scan_.done(); }

  // All that may follow the time of day.
  bool zone() {
    scan_.skip_spaces();
    if (!scan_.done() && scan_.am_or_pm(fields_)) scan_.skip_spaces();
    if (scan_.offset(fields_)) scan_.skip_spaces();
    if (scan_.done()) return true;
    if (scan_.skip('[')) return scan_.zone_name(fields_) && scan_.skip(']') && scan_.done();
    if (scan_.zone_name(fields_)) scan_.skip_spaces();
    if (!fields_.has_year() && scan_.digits() == 4) year(fields_.year);
    // JavaScript and mail add the zone's name in brackets.
    return scan_.done() ||
           (fields_.offset && scan_.rest().starts_with('(') && scan_.rest().ends_with(')'));
  }

  TimeScanner scan_;
  std::size_t fewest_;
  TimeFields& fields_;
};

}  // namespace

std::optional<TimeFields> scan_time(std::string_view text, TimeDigits digits) {
  std::optional<TimeFields> fields(std::in_place);
  if (!Spelling(text, digits, *fields).read()) fields.reset();
  return fields;
}

}  // namespace hw

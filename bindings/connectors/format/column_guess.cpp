#include "bindings/connectors/format/column_guess.hpp"

#include <algorithm>

#include "bindings/connectors/base/text.hpp"
#include "bindings/connectors/rows/cell_parser.hpp"

namespace hw::connectors {

void ColumnGuess::add(std::string_view cell, NumberParser& numbers) {
  cell = trimmed(cell);
  if (spells_null(cell)) {
    if (null_text_.empty()) null_text_ = cell;
    return;
  }
  if (count_++ == 0) example_ = cut_to(cell, 200);

  booleans_ = booleans_ && cell.size() > 1 && parse_boolean(cell);
  if (reals_) {
    // Postcodes and long serial numbers would lose digits as numbers.
    const bool whole = std::all_of(cell.begin() + (cell[0] == '-' ? 1 : 0), cell.end(), is_digit);
    const bool is_integer = numbers.integer(cell).has_value();
    const bool is_code = whole && (!is_integer || (cell.size() > 1 && cell[0] == '0'));
    reals_ = !is_code && numbers.real(cell);
    integers_ = integers_ && reals_ && whole;
  }
  if (const auto time = times_ ? parse_plain_time(cell) : std::nullopt) {
    latest_ = std::max(latest_, *time);
    disorder_ = std::max(disorder_, latest_ - *time);
  } else {
    times_ = false;
  }
}

headwater_type ColumnGuess::type() const {
  if (count_ == 0) return HEADWATER_TEXT;
  if (booleans_) return HEADWATER_BOOLEAN;
  if (integers_) return HEADWATER_BIGINT;
  if (reals_) return HEADWATER_DOUBLE;
  return times_ ? HEADWATER_TIMESTAMP : HEADWATER_TEXT;
}

}  // namespace hw::connectors

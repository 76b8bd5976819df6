#include "bindings/connectors/json/json_shape.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "bindings/connectors/json/json_tokens.hpp"
#include "bindings/connectors/text/line_buffer.hpp"

namespace hw::connectors {
namespace {

constexpr std::size_t kMostSafeDigits = 18;  // that always fit 64 bits

const char* end_of_string(const char* start) {
  const char* at = end_of_plain_text(start);
  if (*at == '"') return at + 1;
  while ((*at & 0x80) != 0) at = end_of_plain_text(at + 1);
  return *at == '"' && is_utf8({start, at}) ? at + 1 : nullptr;
}

const char* end_of_value(const char* at) {
  if (*at == '"') return end_of_string(at + 1);
  if (*at < 'a') return end_of_number(at);
  if (std::memcmp(at, "null", 4) == 0 || std::memcmp(at, "true", 4) == 0) return at + 4;
  return std::memcmp(at, "false", 5) == 0 ? at + 5 : nullptr;
}

bool read_small_integer(std::string_view number, std::int64_t& value) {
  const bool is_negative = number[0] == '-';
  if (number.size() > kMostSafeDigits) return false;
  value = 0;
  for (const char byte : number.substr(is_negative ? 1 : 0)) {
    if (!is_digit(byte)) return false;
    value = value * 10 + (byte - '0');
  }
  if (is_negative) value = -value;
  return true;
}

}  // namespace

std::string_view PlainNumber::of(double number) {
  return {digits_.begin(),
          std::to_chars(digits_.begin(), digits_.end(), number, std::chars_format::fixed).ptr};
}

std::string_view PlainNumber::of(std::string_view number) {
  double value = 0;
  if (number.find_first_of(".eE") == std::string_view::npos ||
      std::from_chars(number.begin(), number.end(), value).ec != std::errc()) {
    return number;
  }
  return of(value);
}

JsonShape::Gap::Gap(std::string whole) : text(std::move(whole)) {
  const std::size_t size = std::min(text.size(), sizeof head);
  std::memcpy(head.data(), text.data(), size);
  std::memset(mask.data(), 0xFF, size);
}

inline bool JsonShape::Gap::is_at(const char* at) const {
  std::array<std::uint64_t, 2> words{};
  std::memcpy(words.data(), at, sizeof words);
  if ((((words[0] & mask[0]) ^ head[0]) | ((words[1] & mask[1]) ^ head[1])) != 0) return false;
  // This stops at the zeros after the text, as memcmp need not.
  return text.size() <= sizeof words || std::strncmp(at, text.data(), text.size()) == 0;
}

JsonShape::JsonShape(std::string_view row) : line_ends_(count_line_ends(row)) {
  const char* gap = row.begin();
  replace_scalars(row, numbered_, [&](std::string_view value) {
    numbered_ += std::to_string(gaps_.size());
    gaps_.emplace_back(std::string(gap, value.begin()));
    gap = value.end();
  });
  values_.resize(gaps_.size());
  gaps_.emplace_back(std::string(gap, row.end()));
}

const char* JsonShape::match(const char* at) {
  const Gap* gap = gaps_.data();
  for (std::string_view& value : values_) {
    if (!gap->is_at(at)) return nullptr;
    const char* const start = at + (gap++)->text.size();
    at = end_of_value(start);
    if (at == nullptr) return nullptr;
    value = {start, at};
  }
  return gap->is_at(at) ? at + gap->text.size() : nullptr;
}

bool JsonShape::convert(CellParser& cells, RowBatch& batch, std::size_t row) const {
  for (std::size_t column = 0; column < places_.size(); ++column) {
    ColumnCells& into = batch.column(column);
    std::string_view text = places_[column] == kNoValue ? "null" : values_[places_[column]];
    PlainNumber plain;
    std::int64_t integer = 0;
    if (text[0] == '"') {
      if (!cells.table().columns[column].is_json) text = {text.begin() + 1, text.end() - 1};
      if (into.type() == HEADWATER_TEXT && (text.empty() || text != cells.table().null_text)) {
        into.set_padded_text(row, text);
        continue;
      }
    } else if (text[0] == 'n') {
      text = {};
    } else if (text == "-0") {
      return false;
    } else if (into.type() == HEADWATER_BIGINT && read_small_integer(text, integer)) {
      into.set_integer(row, integer);
      continue;
    } else if (text[0] < 'a' && !has_fraction(into.type()) && into.type() != HEADWATER_TEXT &&
               into.type() != HEADWATER_BYTEA) {
      text = plain.of(text);
    }
    if (!cells.parse(text, column, batch, row)) return false;
  }
  return true;
}

}  // namespace hw::connectors

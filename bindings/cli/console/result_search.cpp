#include "bindings/cli/console/result_search.hpp"

#include <algorithm>
#include <charconv>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/base/spelling.hpp"
#include "bindings/cli/console/api.hpp"
#include "bindings/connectors/base/text.hpp"
#include "bindings/connectors/time/time_parser.hpp"
#include "runtime/columns/value.hpp"

namespace hw::cli {
namespace {

using headwater::view;

constexpr std::size_t kMostTerms = 16;
constexpr std::string_view kSpaces = " \t\r\n";

// Takes a part in quotes, or else all up to one of `ends`, from the front of `text`.
std::string_view take_part(std::string_view& text, std::string_view ends) {
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  std::size_t end = text.find_first_of(ends, 1);
  if (text.starts_with('"') || text.starts_with('\'')) {
    for (end = 1; end < text.size() && text[end] != text[0]; ++end)
      end += text[0] == '"' && text[end] == '\\' ? 1 : 0;
    ++end;
  }
  const std::string_view part = text.substr(0, end);
  text.remove_prefix(part.size());
  return part;
}

std::string unquoted(std::string_view part) {
  if (!part.starts_with('"') && !part.starts_with('\'')) return std::string(part);
  std::string text;
  for (std::size_t i = 1; i < part.size() && part[i] != part[0]; ++i) {
    if (part[0] == '"' && part[i] == '\\' && i + 1 < part.size()) ++i;
    text += part[i];
  }
  return text;
}

std::string_view without_spare_zeros(std::string_view number) {
  if (number.find('.') == std::string_view::npos) return number;
  number = number.substr(0, number.find_last_not_of('0') + 1);
  return number.substr(0, number.size() - (number.ends_with('.') ? 1 : 0));
}

template <class Number>
std::optional<Number> number_in(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

// The 7 of `alerts:7`.
std::optional<std::uint64_t> number_of_id(std::string_view id, const std::string& view_name) {
  if (!id.starts_with(view_name + ':')) return std::nullopt;
  return number_in<std::uint64_t>(id.substr(view_name.size() + 1));
}

// A 0 in the shape stands for any digit.
bool starts_like(std::string_view text, std::string_view shape) {
  return std::ranges::equal(text.substr(0, shape.size()), shape, [](char byte, char wanted) {
    return wanted == '0' ? is_digit(byte) : byte == wanted;
  });
}

bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }
bool is_in_word(char byte) {
  return is_digit(byte) || (to_lower(byte) >= 'a' && to_lower(byte) <= 'z') || !is_ascii(byte);
}

}  // namespace

ResultSearch::Term::Term(std::optional<std::string> column_name, std::string_view written)
    : column(std::move(column_name)),
      value(unquoted(written)),
      folded(folded_case(value)),
      is_null(equal_ignoring_case(written, "null")),
      is_part_of_time(starts_like(value, "0000-0") || starts_like(value, "00:0")),
      integer(number_in<std::int64_t>(without_spare_zeros(value))),
      real(number_in<double>(value)),
      time(parse_plain_time(value)) {}

bool ResultSearch::Term::equals(const headwater_value& cell) const {
  switch (static_cast<Type>(cell.type)) {
    case Type::null:
      return is_null;
    case Type::bigint:
      return integer == cell.integer;
    case Type::real:
      return real && !sql_less(*real, cell.real) && !sql_less(cell.real, *real);
    case Type::timestamp:
      return time == cell.integer;
    case Type::text:
      return value == view(cell.text);
    case Type::decimal:
      return without_spare_zeros(value) == without_spare_zeros(view(cell.text));
    case Type::boolean:
    case Type::bytes:
      break;
  }
  std::string plain;
  append_plain(plain, cell);
  return plain == value;
}

// Never a part of a number: 7 is not in 17, 70 or 7.5.
bool ResultSearch::Term::starts_word_in(std::string_view cell) const {
  if (folded.empty()) return true;
  const std::string lower = std::ranges::all_of(folded, is_ascii) ? "" : folded_case(cell);
  if (!lower.empty()) cell = lower;
  for (std::size_t at = 0; at + folded.size() <= cell.size(); ++at) {
    if (to_lower(cell[at]) != folded[0] || (at > 0 && is_in_word(cell[at - 1]))) continue;
    if (!equal_ignoring_case(cell.substr(at, folded.size()), folded)) continue;
    const std::string_view after = cell.substr(at + folded.size());
    const bool follows_point = at >= 2 && starts_like(cell.substr(at - 2), "0.0");
    const bool is_cut_short =
        is_digit(folded.back()) && (starts_like(after, "0") || starts_like(after, ".0"));
    if (!follows_point && !is_cut_short) return true;
  }
  return false;
}

bool ResultSearch::Term::starts_time(Time instant) const {
  if (!is_part_of_time) return false;
  char digits[2 * kLongestScalar];
  const auto [days, clock] = split_time(instant);
  const std::string_view text(digits, write_clock(write_date(digits, days), clock));
  return text.starts_with(value) || text.substr(text.find('T') + 1).starts_with(value);
}

bool ResultSearch::Term::is_found_in(const headwater_value& cell) const {
  if (equals(cell)) return true;
  if (column) return false;
  if (cell.type == HEADWATER_TIMESTAMP) return starts_time(cell.integer);
  return cell.type == HEADWATER_TEXT && starts_word_in(view(cell.text));
}

ResultSearch::ResultSearch(std::string_view text) : folded_text_(folded_case(trimmed(text))) {
  while (!text.empty()) {
    std::optional<std::string> column;
    std::string_view value = take_part(text, " \t\r\n=");
    if (const std::size_t next = text.find_first_not_of(kSpaces);
        next != std::string_view::npos && text[next] == '=') {
      text.remove_prefix(next + 1);
      column = folded_case(unquoted(value));
      value = take_part(text, kSpaces);
    }
    if (value.empty()) continue;  // it is still being typed
    if (terms_.size() == kMostTerms)
      throw ApiError(400, fmt::format("a search may have {} terms", kMostTerms));
    terms_.emplace_back(std::move(column), value);
  }
}

ResultSearch::ViewPlan ResultSearch::plan_for(headwater::Stream view) const {
  const std::string name = folded_case(view.name());
  ViewPlan plan{number_of_id(folded_text_, name)};
  for (const Term& term : terms_) {
    Places& places = plan.places.emplace_back();
    if (!term.column) {
      places.names_view = (name + ':').starts_with(term.folded);
      places.number = number_of_id(term.folded, name);
    }
    for (std::size_t column = 0; column < view->column_count; ++column) {
      if (!term.column || term.column == folded_case(headwater::view(view.columns()[column].name)))
        places.columns.push_back(column);
    }
  }
  return plan;
}

bool ResultSearch::matches(headwater::Row result) {
  auto known = plans_.find(result->id.stream);
  if (known == plans_.end())
    known = plans_.emplace(result->id.stream, plan_for(result.stream())).first;
  const ViewPlan& plan = known->second;
  if (plan.number) return plan.number == result->id.number;
  return std::ranges::equal(terms_, plan.places, [&](const Term& term, const Places& places) {
    const auto has_it = [&](std::size_t column) {
      return term.is_found_in(result->values[column]);
    };
    return places.names_view || places.number == result->id.number ||
           std::ranges::any_of(places.columns, has_it) ||
           (!term.column && term.starts_time(result->time));
  });
}

}  // namespace hw::cli

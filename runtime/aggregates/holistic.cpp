#include "runtime/aggregates/holistic.hpp"

#include <algorithm>
#include <cmath>

namespace hw::engine {
namespace {

// The group's rows whose first argument is not NULL.
std::span<std::uint32_t> with_values(const GroupRows& group) {
  const auto is_null = [&](std::uint32_t row) { return group.arguments[0].is_null(row); };
  return {group.rows.begin(), std::remove_if(group.rows.begin(), group.rows.end(), is_null)};
}

// Puts the row that belongs at `place` there, and all those that come later after it.
Value select_at(const GroupRows& group, std::span<std::uint32_t> rows, std::size_t place) {
  std::ranges::nth_element(rows, rows.begin() + static_cast<std::ptrdiff_t>(place),
                           [&](std::uint32_t a, std::uint32_t b) {
                             return compare_rows(group.arguments, group.order, a, b) < 0;
                           });
  return group.arguments[0].value(rows[place]);
}

double as_real(const Value& number) {
  return number.type == Type::real ? number.real : static_cast<double>(number.integer);
}

}  // namespace

const char* percentile_cont(const GroupRows& group, Column& into) {
  const std::span<std::uint32_t> rows = with_values(group);
  if (rows.empty()) {
    into.append_nulls(1);
    return nullptr;
  }
  const double position = group.fraction * static_cast<double>(rows.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  double result = as_real(select_at(group, rows, below));
  if (const double share = position - static_cast<double>(below); share > 0) {
    const double above = as_real(select_at(group, rows.subspan(below + 1), 0));
    if (above != result) result += share * (above - result);
  }
  // The percentile of intervals is an interval.
  into.append({into.type(), std::llrint(std::clamp(result, -0x1p62, 0x1p62)), result});
  return nullptr;
}

const char* percentile_disc(const GroupRows& group, Column& into) {
  const std::span<std::uint32_t> rows = with_values(group);
  const double count = std::ceil(group.fraction * static_cast<double>(rows.size()));
  into.append(rows.empty()
                  ? Value()
                  : select_at(group, rows, std::max(static_cast<std::size_t>(count), 1UL) - 1));
  return nullptr;
}

const char* string_agg(const GroupRows& group, Column& into) {
  const std::span<std::uint32_t> rows = with_values(group);
  std::ranges::stable_sort(rows, {}, [&](std::uint32_t row) { return group.times[row]; });
  sort_rows(group.arguments, group.order, rows);
  std::string text;
  for (const std::uint32_t row : rows) {
    if (row != rows.front()) text += group.arguments[1].value(row).bytes;
    text += group.arguments[0].at<std::string_view>(row);
    if (text.size() <= kMaxRowBytes) continue;
    into.append_nulls(1);
    return "string_agg would be longer than 16 MiB";
  }
  into.append({.type = rows.empty() ? Type::null : Type::text, .bytes = text});
  return nullptr;
}

}  // namespace hw::engine

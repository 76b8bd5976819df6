#include "runtime/questions/time_range.hpp"

#include "runtime/sql/condition.hpp"
#include "runtime/sql/typing.hpp"

namespace hw::questions {
namespace {

using namespace sql;

// What `value` lying in `range` means for the column at `place`.
TimeRange solve(const BoundExpr& value, const TimeRange& range, std::size_t place) {
  if (value.type != Type::timestamp) return {};
  if (value.kind == ExprKind::column)
    return std::cmp_equal(value.number, place) ? range : TimeRange();
  if (value.kind != ExprKind::window_column) return {};
  std::array<TimeRange, 3> columns;
  columns.at(value.number) = range;
  return solve(*value.children[0], times_in_windows(*value.window_spec, columns), place);
}

TimeRange range_of_comparison(const BoundExpr& test, std::size_t place) {
  const BoundExpr& left = *test.children[0];
  const BoundExpr& right = *test.children[1];
  if (left.type != Type::timestamp || left.is_value() == right.is_value()) return {};
  const Time time = left.is_value() ? left.number : right.number;
  const Duration strictness = test.is_call("<") ? 1 : 0;
  const TimeRange range = test.is_call("=") ? TimeRange{time, time}
                          : left.is_value() ? TimeRange{time + strictness, kEndOfTime}
                                            : TimeRange{kNoTime, time - strictness};
  return solve(left.is_value() ? right : left, range, place);
}

}  // namespace

TimeRange range_of(const BoundExpr& condition, std::size_t place) {
  const BoundExprs& parts = condition.children;
  if (condition.is_call("=") || condition.is_call("<") || condition.is_call("<="))
    return range_of_comparison(condition, place);
  TimeRange range;
  if (condition.kind == ExprKind::all_of) {
    for (const BoundExprPtr& part : parts) range = range.within(range_of(*part, place));
  } else if (condition.kind == ExprKind::any_of) {
    range = TimeRange::none();
    for (const BoundExprPtr& part : parts) range = range.with(range_of(*part, place));
  } else if (condition.kind == ExprKind::in_list) {
    range = TimeRange::none();
    for (const BoundExprPtr& item : std::span(parts).subspan(1))
      range = range.with(solve(*parts[0], {item->number, item->number}, place));
  }
  return range;
}

BoundExprPtr lies_in(std::size_t place, const TimeRange& range) {
  const BoundExprPtr column = column_at(place, Type::timestamp);
  const auto constant = [](Time time) {
    return make_constant(Type::timestamp,
                         {Type::timestamp, std::clamp(time, kNoTime / 8, kEndOfTime / 8)}, 0);
  };
  BoundExprs bounds;
  if (range.first != kNoTime) bounds.push_back(call("<=", {constant(range.first), column}, 0));
  if (range.last != kEndOfTime) bounds.push_back(call("<=", {column, constant(range.last)}, 0));
  if (bounds.size() < 2) return bounds.empty() ? nullptr : bounds[0];
  return make_expr(ExprKind::all_of, Type::boolean, bounds, 0);
}

TimeRange times_in_windows(const WindowSpec& window, const std::array<TimeRange, 3>& columns) {
  const TimeRange& starts = columns[static_cast<int>(WindowColumn::start)];
  const TimeRange ends = columns[static_cast<int>(WindowColumn::end)].within(
      columns[static_cast<int>(WindowColumn::time)].moved(window.resolution, window.resolution));
  if (starts.is_empty() || ends.is_empty()) return TimeRange::none();
  const auto* grid = std::get_if<WindowGrid>(&window.shape);
  if (grid == nullptr) return {starts.first, shifted(ends.last, -1)};

  std::int64_t first = INT64_MIN;
  std::int64_t last = INT64_MAX;
  if (in_range(starts.first)) first = grid->last_at(starts.first - 1) + 1;
  if (in_range(starts.last)) last = grid->last_at(starts.last);
  if (in_range(ends.first)) first = std::max(first, grid->first_at(ends.first - 1));
  if (in_range(ends.last)) last = std::min(last, grid->first_at(ends.last) - 1);
  if (first > last) return TimeRange::none();
  return {first == INT64_MIN ? kNoTime : grid->start(first),
          last == INT64_MAX ? kEndOfTime : grid->end(last) - 1};
}

TimeRange windows_at(const BoundExpr& window_column, const TimeRange& times) {
  const WindowSpec& window = *window_column.window_spec;
  const auto value_at = [&](Time time, Time otherwise) {
    if (!in_range(time)) return otherwise;
    const std::int64_t number = window.tumbling()->last_at(time);
    const auto column = static_cast<WindowColumn>(window_column.number);
    if (column == WindowColumn::start) return window.tumbling()->start(number);
    return window.tumbling()->end(number) - (column == WindowColumn::time ? window.resolution : 0);
  };
  if (times.is_empty()) return times;
  return {value_at(times.first, kNoTime), value_at(times.last, kEndOfTime)};
}

}  // namespace hw::questions

#include "runtime/expr/months.hpp"

#include <algorithm>
#include <charconv>

#include "runtime/base/text.hpp"
#include "runtime/expr/casts.hpp"
#include "runtime/expr/kernel.hpp"
#include "runtime/expr/zone.hpp"

namespace hw {

std::optional<std::int64_t> parse_months(std::string_view text) {
  constexpr std::int64_t kMost = 1200;
  constexpr std::pair<std::string_view, int> kUnits[] = {
      {"month", 1}, {"mon", 1}, {"quarter", 3}, {"year", 12}, {"yr", 12}};
  const std::string lower = ascii_lower(text);
  std::optional<std::int64_t> total;
  for (std::string_view rest = trimmed(lower); !rest.empty(); rest = trimmed(rest)) {
    if (rest.starts_with('+') && !rest.starts_with("+-")) rest.remove_prefix(1);
    std::int32_t count = 0;
    const auto [end, error] = std::from_chars(rest.begin(), rest.end(), count);
    rest = trimmed({end, rest.end()});
    std::string_view unit = rest.substr(0, rest.find_first_of(" +-0123456789"));
    rest.remove_prefix(unit.size());
    if (unit.ends_with('s')) unit.remove_suffix(1);
    const auto* known = std::ranges::find_if(kUnits, [&](auto& one) { return one.first == unit; });
    if (error != std::errc() || known == std::end(kUnits)) return std::nullopt;
    total = total.value_or(0) + std::int64_t{count} * known->second;
    if (std::abs(*total) > kMost) return std::nullopt;
  }
  return total;
}

std::int64_t month_at(Time local_time) {
  return cctz::civil_month(to_civil(local_time)) - cctz::civil_month();
}

Time start_of_month(std::int64_t month) { return from_civil(cctz::civil_month() + month); }

Time add_months(Time local_time, std::int64_t months) {
  const std::int64_t month = month_at(local_time);
  const Time midnight = floor_to(local_time, kDay);
  return std::min(start_of_month(month + months) + (midnight - start_of_month(month)),
                  start_of_month(month + months + 1) - kDay) +
         (local_time - midnight);
}

namespace kernel {

// The binder adds the zone in which the months are counted.
void add_month_functions(FunctionRegistry& registry) {
  static constexpr auto kZone = [](CallContext& call, Text name) -> const TimeZone& {
    auto& zone = call.state<std::optional<TimeZone>>();
    return zone ? *zone : *(zone = TimeZone::find(name));
  };
  registry.add(kAddMonths, {kTime, kInt, kText}, kTime,
               [](CallContext& call, Time time, Int months, Text name) {
                 constexpr Int kMost = 120'000;
                 const TimeZone& zone = kZone(call, name);
                 const std::optional<Time> moved = in_range(zone.from_local(
                     add_months(zone.to_local(time), std::clamp(months, -kMost, kMost))));
                 if (!moved) call.error = kTimeOverflow;
                 return moved.value_or(0);
               });
  // The most whole months that can be added to `from` without passing `to`.
  registry.add(kMonthsBetween, {kTime, kTime, kText}, kInt,
               [](CallContext& call, Time from, Time to, Text name) {
                 const TimeZone& zone = kZone(call, name);
                 const Time early = zone.to_local(std::min(from, to));
                 const Time late = zone.to_local(std::max(from, to));
                 Int months = month_at(late) - month_at(early);
                 if (add_months(early, months) > late) --months;
                 return from <= to ? months : -months;
               });
}

}  // namespace kernel
}  // namespace hw

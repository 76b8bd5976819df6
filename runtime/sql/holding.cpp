#include "runtime/sql/holding.hpp"

#include <fmt/core.h>

namespace hw::sql {

std::string describe_offset(Duration offset) {
  if ((offset - 1) % kMillisecond == 0) return "just over " + format_duration(offset - 1);
  if ((offset + 1) % kMillisecond == 0) return "just under " + format_duration(offset + 1);
  return format_duration(offset);
}

std::string describe_delays(Duration lag, Duration lateness, std::optional<Duration> own) {
  if ((lag + 1) % kMillisecond == 0) ++lag;
  std::string text;
  if (lag > 0) text = fmt::format(", plus {} by which its time column lags", format_duration(lag));
  if (lateness == 0) return text;
  text += fmt::format(", plus {} of lateness", format_duration(lateness));
  return own ? fmt::format("{}: {} in all", text, describe_offset(*own + lag + lateness)) : text;
}

std::string describe_ttl(std::optional<Duration> ttl) {
  return ttl ? "for " + describe_offset(*ttl)
             : "until the input closes, as there is no SET state_ttl";
}

}  // namespace hw::sql

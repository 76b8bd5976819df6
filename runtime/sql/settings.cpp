#include "runtime/sql/settings.hpp"

#include "runtime/base/text.hpp"
#include "runtime/expr/builtin.hpp"
#include "runtime/expr/zone.hpp"

namespace hw::sql {
namespace {

// A setting's value as it was written. It is absent for DEFAULT and RESET.
using Written = std::optional<tree::Name>;

void set_time_zone(QuerySettings& settings, const Written& value) {
  settings.time_zone = {};
  if (!value) return;
  // Without quotes, it is in lower case.
  settings.time_zone = ascii_lower(value->text) == "utc" ? "UTC" : std::string_view(value->text);
  if (TimeZone::find(settings.time_zone)) return;
  refuse(value->location, "unknown time zone '{}'; write a name such as 'Europe/Berlin'",
         excerpt(value->text));
}

void set_state_ttl(QuerySettings& settings, const Written& value) {
  settings.state_ttl.reset();
  if (!value || value->text == "off") return;
  settings.state_ttl = parse_interval(value->text);
  if (settings.state_ttl > 0) return;
  refuse(value->location,
         "state_ttl cannot be '{}'; write a length of time such as '1 day', or 'off'",
         excerpt(value->text));
}

template <std::optional<Duration> QuerySettings::*member>
void set_flink_duration(QuerySettings& settings, const Written& value) {
  settings.*member = value ? flink_duration(*value) : std::nullopt;
}

struct Setting {
  std::string_view name;
  void (*set)(QuerySettings&, const Written&);
  Dialect dialect = Dialect::headwater;
};

constexpr Setting kSettings[] = {
    {"timezone", set_time_zone},
    {"state_ttl", set_state_ttl},
    {"table.local-time-zone", set_time_zone, Dialect::flink},
    {"table.exec.state.ttl", set_flink_duration<&QuerySettings::state_ttl>, Dialect::flink},
    {"table.exec.source.idle-timeout", set_flink_duration<&QuerySettings::idle_timeout>,
     Dialect::flink},
};

}  // namespace

std::optional<Duration> flink_duration(const tree::Name& value) {
  const bool has_unit = value.text.find_first_not_of("0123456789 ") != std::string::npos;
  const std::optional<Duration> length = parse_duration(has_unit ? value.text : value.text + "ms");
  if (!length || *length < 0) {
    refuse(value.location, "'{}' is not a length of time, such as '1 h'", excerpt(value.text));
  }
  return *length == 0 ? std::nullopt : length;
}

void apply_setting(QuerySettings& settings, const tree::Set& statement) {
  const std::string name = ascii_lower(statement.name.text);
  std::vector<std::string_view> known;
  std::string listed;
  for (const Setting& setting : kSettings) {
    if (setting.dialect != settings.dialect) continue;
    if (setting.name == name) return setting.set(settings, statement.value);
    known.push_back(setting.name);
    listed.append(listed.empty() ? "; the settings are: " : ", ").append(setting.name);
  }
  // Flink's other settings say how to run a job, and not what it gives.
  if (settings.dialect == Dialect::flink && name.find('.') != std::string::npos) return;
  refuse(statement.name.location, "there is no setting {}{}", excerpt(name),
         suggest(excerpt(name), known, listed));
}

}  // namespace hw::sql

#include "runtime/sql/settings.hpp"

#include "runtime/base/text.hpp"
#include "runtime/expr/builtin.hpp"
#include "runtime/expr/zone.hpp"

namespace hw::sql {
namespace {

// A setting's value as it was written. It is absent for DEFAULT and RESET.
using SettingText = std::optional<std::string_view>;

void set_time_zone(QuerySettings& settings, SettingText name, SqlLocation location) {
  if (name && ascii_lower(*name) == "utc") name = "UTC";  // without quotes, it is in lower case
  if (name && !TimeZone::find(*name)) {
    refuse(location, "unknown time zone '{}'; write a name such as 'Europe/Berlin'",
           excerpt(*name));
  }
  settings.time_zone = name.value_or("");
}

struct Setting {
  std::string_view name;
  void (*set)(QuerySettings&, SettingText, SqlLocation);
};

constexpr Setting kSettings[] = {
    {"timezone", set_time_zone},
};

const Setting& find_setting(std::string_view name, SqlLocation location) {
  std::vector<std::string_view> known;
  std::string listed;
  for (const Setting& setting : kSettings) {
    if (setting.name == ascii_lower(name)) return setting;
    known.push_back(setting.name);
    listed.append(listed.empty() ? "; the settings are: " : ", ").append(setting.name);
  }
  refuse(location, "there is no setting {}{}", name, suggest(name, known, listed));
}

}  // namespace

void apply_setting(QuerySettings& settings, const PgQuery__VariableSetStmt& statement,
                   SqlLocation location) {
  const bool resets = statement.kind == PG_QUERY__VARIABLE_SET_KIND__VAR_SET_DEFAULT ||
                      statement.kind == PG_QUERY__VARIABLE_SET_KIND__VAR_RESET;
  if (statement.is_local != 0 ||
      (!resets && statement.kind != PG_QUERY__VARIABLE_SET_KIND__VAR_SET_VALUE)) {
    refuse(location, "this form is not supported; write SET name = 'value', or RESET name");
  }
  const Setting& setting = find_setting(statement.name, location);
  if (resets) return setting.set(settings, std::nullopt, location);
  const ParseNode& value = *statement.args[0];
  location = location_of(value, location);
  if (statement.n_args != 1 || value.node_case != PG_QUERY__NODE__NODE_A_CONST ||
      value.a_const->val_case != PG_QUERY__A__CONST__VAL_SVAL) {
    refuse(location, "a setting takes one value, in quotes; write SET {} = '...'", setting.name);
  }
  setting.set(settings, value.a_const->sval->sval, location);
}

}  // namespace hw::sql

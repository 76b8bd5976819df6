#include "runtime/sql/table_options.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "runtime/base/time_pattern.hpp"
#include "runtime/expr/builtin.hpp"
#include "runtime/expr/zone.hpp"

namespace hw::sql {
namespace {

struct KnownOption {
  std::string_view name;
  std::string_view default_value;
  bool is_about_times = false;
};

constexpr std::array<KnownOption, 11> kOptions{{
    {"event_time", ""},
    {"idle_timeout", "off"},
    {"lateness", "0 seconds"},
    {"max_future", "5 minutes"},
    {"max_jump", "off"},
    {"null_text", ""},
    {"repeated_hour", "", true},
    {"time_format", "", true},
    {"time_unit", "s", true},
    {"time_year", "", true},
    {"time_zone", "UTC", true},
}};

[[noreturn]] void refuse_unknown(const tree::Option& option) {
  const bool is_for_column = !option.column.text.empty();
  std::vector<std::string_view> known;
  std::string listed = is_for_column
                           ? "; a column's options are "
                           : "; inputs are given when the query is run, and the options are ";
  for (const KnownOption& candidate : kOptions) {
    if (is_for_column && !candidate.is_about_times) continue;
    listed.append(known.empty() ? "" : ", ").append(candidate.name);
    known.push_back(candidate.name);
  }
  refuse(option.name.location, "there is no {} option {}{}", is_for_column ? "column" : "table",
         option.name.text, suggest(option.name.text, known, listed));
}

bool is_year(std::string_view text) {
  return text.size() == 4 && text != "0000" && text.find_first_not_of("0123456789") == text.npos;
}

}  // namespace

TableOptions::TableOptions(const tree::Options& written, const QuerySettings& settings) {
  for (const KnownOption& option : kOptions) values_.emplace(option.name, option.default_value);
  if (!settings.time_zone.empty()) values_["time_zone"] = settings.time_zone;
  for (const tree::Option& option : written) set(option);
}

void TableOptions::set(const tree::Option& option) {
  const std::string column = option.column.text;
  const auto* known = std::ranges::find(kOptions, option.name.text, &KnownOption::name);
  if (known == kOptions.end() || (!column.empty() && !known->is_about_times))
    refuse_unknown(option);
  const std::string name = column.empty() ? option.name.text : column + '.' + option.name.text;
  if (!locations_.emplace(name, option.name.location).second) {
    refuse(option.name.location, "{} is given twice; remove one", name);
  }
  values_[name] = option.value;
  check_time_option(name, known->name);
}

void TableOptions::check_time_option(const std::string& name, std::string_view kind) const {
  const std::string& value = text(name);
  if (kind == "time_unit" && value != "s" && value != "ms" && value != "us" && value != "ns") {
    refuse_value(name, "'s', 'ms', 'us' or 'ns'");
  }
  if (kind == "time_zone" && !TimeZone::find(value)) {
    refuse_value(name, "a time zone's name, such as 'Europe/Berlin'");
  }
  if (kind == "time_year" && value != "current" && !is_year(value)) {
    refuse_value(name, "the first row's year, such as '2024', or 'current'");
  }
  if (kind == "repeated_hour" && value != "earlier" && value != "later" && value != "by order") {
    refuse_value(name, "'earlier', 'later' or 'by order'");
  }
  // An empty one frees a column from its table's.
  if (kind != "time_format" || (value.empty() && name != kind)) return;
  if (value.find('%') == std::string::npos) {
    refuse_value(name, "a strptime pattern, such as '%d/%m/%Y %H:%M'");
  }
  if (const std::string fault = TimePattern(value).fault(); !fault.empty()) {
    refuse(location(name), "{} cannot be '{}': {}", name, excerpt(value), fault);
  }
}

void TableOptions::resolve_times(std::span<const std::string_view> time_columns,
                                 Warnings& warnings) {
  for (const auto& [name, location] : locations_) {
    const std::size_t dot = name.rfind('.');
    const std::string_view column = std::string_view(name).substr(0, dot);
    if (dot != std::string::npos && std::ranges::count(time_columns, column) == 0) {
      refuse(location, "there is no TIMESTAMP column {} for the option {}", excerpt(column),
             name.substr(dot + 1));
    }
  }
  for (const std::string_view column : time_columns) {
    const std::string prefix = std::string(column) + '.';
    // A column with a unit of its own holds numbers, whatever the table's time_format.
    if (is_given(prefix + "time_unit")) values_.emplace(prefix + "time_format", "");
    for (const KnownOption& option : kOptions) {
      const std::string name(option.name);
      if (option.is_about_times) values_.emplace(prefix + name, text(name));
    }
    check_year(prefix, warnings);
  }
}

void TableOptions::check_year(const std::string& prefix, Warnings& warnings) {
  const std::string& format = text(prefix + "time_format");
  if (format.empty() || TimePattern(format).has_year() || !text(prefix + "time_year").empty())
    return;
  const std::string name = (is_given(prefix + "time_format") ? prefix : "") + "time_format";
  warnings.add(location(name),
               "{} '{}' has no year, so the first row is taken to be from the last twelve months; "
               "say so with time_year = 'current', or give its year, as in time_year = '2024'",
               name, excerpt(format));
  values_[prefix + "time_year"] = "current";
}

void TableOptions::refuse_value(const std::string& name, std::string_view expected) const {
  refuse(location(name), "{} cannot be '{}'; write {}", name, excerpt(text(name)), expected);
}

Duration TableOptions::duration(const std::string& name, Duration least,
                                std::string_view expected) const {
  const std::optional<Duration> value = parse_interval(text(name));
  if (!value || *value < least) refuse_value(name, expected);
  return *value;
}

std::optional<Duration> TableOptions::duration_or_off(const std::string& name,
                                                      Duration least) const {
  if (text(name) == "off") return std::nullopt;
  return duration(name, least, "a length of time such as '5 minutes', or 'off'");
}

}  // namespace hw::sql

#pragma once

#include <optional>
#include <string_view>

#include "runtime/base/time.hpp"
#include "runtime/syntax/dialect.hpp"
#include "runtime/syntax/tree.hpp"

namespace hw::sql {

// What the SET statements so far have chosen, which applies to the statements after them. Text is
// borrowed from the parse tree. To add a setting, add a member here and a line to kSettings.
struct QuerySettings {
  std::string_view zone_or_utc() const { return time_zone.empty() ? "UTC" : time_zone; }

  Dialect dialect = Dialect::headwater;
  std::string_view time_zone{};  // an IANA name; empty if none was set, which means UTC
  std::optional<Duration> state_ttl{};
  std::optional<Duration> idle_timeout{};  // Flink's, for the tables that follow
};

// Applies a SET or RESET statement.
void apply_setting(QuerySettings& settings, const tree::Set& statement);

// A length of time as Flink's settings have it, where a bare number is milliseconds. Zero, which
// switches a setting off, gives nothing.
std::optional<Duration> flink_duration(const tree::Name& value);

}  // namespace hw::sql

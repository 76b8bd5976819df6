#pragma once

#include <string_view>

#include "runtime/sql/parse_tree.hpp"

namespace hw::sql {

// What the SET statements so far have chosen, which applies to the statements after them. Text is
// borrowed from the parse tree. To add a setting, add a member here and a line to kSettings.
struct QuerySettings {
  std::string_view time_zone;  // an IANA name; empty if none was set, which means UTC
};

// Applies a SET or RESET statement.
void apply_setting(QuerySettings& settings, const PgQuery__VariableSetStmt& statement,
                   SqlLocation location);

}  // namespace hw::sql

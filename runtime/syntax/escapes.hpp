#pragma once

#include <string>
#include <string_view>

#include "runtime/syntax/refusal.hpp"

// The escapes of PostgreSQL's E'...' and of the standard's U&'...'. A bad one is refused at
// `location`.
namespace hw::sql {

std::string without_backslashes(std::string_view text, SqlLocation location);
std::string without_unicode_escapes(std::string_view text, char escape, SqlLocation location);

}  // namespace hw::sql

#pragma once

#include <string>
#include <string_view>

namespace hw {

bool is_utf8(std::string_view text);
// With U+FFFD in place of what is not UTF-8.
std::string repaired_utf8(std::string_view text);
std::string ascii_lower(std::string_view text);

}  // namespace hw

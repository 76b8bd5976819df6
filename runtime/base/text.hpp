#pragma once

#include <string>
#include <string_view>

namespace hw {

bool is_utf8(std::string_view text);
std::string ascii_lower(std::string_view text);

}  // namespace hw

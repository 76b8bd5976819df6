#pragma once

#include <string>
#include <string_view>

namespace hw {

// Why RE2 does not take this pattern with these PostgreSQL flags. Empty if it does.
std::string regex_fault(std::string_view pattern, std::string_view flags);

}  // namespace hw

#pragma once

#include <string>
#include <string_view>

namespace headwater::test {

// The full path of a file in the source tree, given its path from the root.
std::string in_checkout(std::string_view path);

}  // namespace headwater::test

// Links from a result's message to its page in `headwater console`.

#pragma once

#include <string>
#include <string_view>

namespace hw::cli {

// Refuses a --console-url to which a link's own parts cannot be added.
void check_console_url(std::string_view url);

// The JSON member, with its leading comma. Empty if `url` is.
std::string link_member(std::string_view url, std::string_view run, std::string_view id);

}  // namespace hw::cli

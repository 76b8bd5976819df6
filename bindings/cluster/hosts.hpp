#pragma once

#include <string>
#include <vector>

namespace hw::cli {

// The HOST:PORT on each line of a file, but for blank lines and # comments.
std::vector<std::string> read_hosts(const std::string& path);

}  // namespace hw::cli

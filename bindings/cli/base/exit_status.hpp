#pragma once

#include <functional>

namespace hw::cli {

// Runs a subcommand, reports what it throws, and returns the process's exit status.
int exit_status_of(const std::function<int()>& command);

}  // namespace hw::cli

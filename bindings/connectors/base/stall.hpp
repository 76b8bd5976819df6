// After Ctrl-C or SIGTERM, output is still written for as long as it is being read. These make sure
// that a reader which has stalled cannot keep the process alive.

#pragma once

#include <sys/types.h>

#include <functional>
#include <string_view>

namespace hw::connectors {

// Makes a system call that may block, again while it fails with EINTR. If it is still blocked two
// seconds after an interrupt, returns -1 with errno ETIMEDOUT.
ssize_t unless_stalled(const std::function<ssize_t()>& call);

// Writes all of `bytes`, or returns false and sets errno.
bool write_unless_stalled(int descriptor, std::string_view bytes);

// From now on, breaks every blocked call of `unless_stalled` several times a second, so that it can
// look at the time. It never returns.
[[noreturn]] void wake_blocked_calls();

}  // namespace hw::connectors

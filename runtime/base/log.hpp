// Messages about what no call can return at once. They go to the program's logger, if it set one.

#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <memory>
#include <string_view>

namespace hw {

// Numbered as in the C ABI.
enum class LogLevel : std::uint32_t { error = 1, warning, info };

class Logger {
 public:
  virtual ~Logger() = default;
  // Calls come one at a time, from any thread.
  virtual void log(LogLevel level, std::string_view message) = 0;
};

// Replaces the process's logger, which may be NULL. The old one is no longer in use afterwards.
void set_logger(std::unique_ptr<Logger> logger);

void log_formatted(LogLevel level, fmt::string_view message, fmt::format_args args) noexcept;

// Costs next to nothing without a logger. Control characters in the message are escaped, as it may
// quote a peer. A message that there is no memory for is dropped.
template <class... Args>
void log(LogLevel level, fmt::format_string<Args...> message, Args&&... args) noexcept {
  log_formatted(level, message, fmt::make_format_args(args...));
}

// Inside a `catch`: logs as an error that `what` has stopped, and why.
void log_failure(std::string_view what) noexcept;

}  // namespace hw

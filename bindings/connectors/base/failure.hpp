#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace hw::connectors {

inline constexpr int kExitFailure = 1;
inline constexpr int kExitUsage = 2;

// The arguments cannot work, whatever the data. Any other exception is a failure while running.
class UsageError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Whoever read the output has gone, as `head` does.
class OutputClosed : public std::exception {};

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) {
  throw UsageError(fmt::format(message, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw std::runtime_error(fmt::format(message, std::forward<Args>(args)...));
}

[[noreturn]] inline void fail_to(std::string_view verb, std::string_view what) {
  fail("cannot {} {}: {}", verb, what, std::strerror(errno));
}

}  // namespace hw::connectors

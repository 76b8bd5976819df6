// Hearing of what no call can return at once, such as a subscriber that was refused.

#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>

#include "headwater/base.hpp"

namespace headwater {

using Logger = std::function<void(headwater_log_level level, std::string_view message)>;

// Replaces the one logger of the process; an empty one logs nothing. It runs on any thread, but
// never on two at once, and must not call the library. If it throws, the message is dropped.
inline void set_logger(Logger logger) {
  if (!logger) return check(headwater_set_logger(nullptr));
  const auto log = [](std::uintptr_t context, headwater_log_level level, headwater_text message) {
    try {
      (*reinterpret_cast<Logger*>(context))(level, view(message));
    } catch (...) {
      return;
    }
  };
  const headwater_logger callbacks{sizeof callbacks,
                                   reinterpret_cast<std::uintptr_t>(new Logger(std::move(logger))),
                                   log, &detail::delete_context<Logger>};
  check(headwater_set_logger(&callbacks));
}

}  // namespace headwater

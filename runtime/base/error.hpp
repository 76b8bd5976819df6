#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace hw {

// Numbered as in the C ABI.
enum class Code : std::uint32_t {
  invalid_argument = 1,
  out_of_order,
  unknown_option,
  invalid_option,
  invalid_sql,
  not_found,
  limit,
  out_of_memory,
  io,
  corrupt,
  cancelled,
  unsupported,
  internal,
};

class Error : public std::runtime_error {
 public:
  Error(Code code, const std::string& message) : std::runtime_error(message), code_(code) {}
  Code code() const { return code_; }

 private:
  Code code_;
};

template <class... Args>
[[noreturn]] void fail(Code code, fmt::format_string<Args...> message, Args&&... args) {
  throw Error(code, fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace hw

#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hw::sql {

using Place = int;  // a byte of the query

// Why a query cannot be run. plan_query turns it into an Error.
class Refusal : public std::runtime_error {
 public:
  Refusal(Place place, const std::string& message) : std::runtime_error(message), place_(place) {}

  // The message with its line and column, then that line and a caret.
  std::string in_context(std::string_view sql) const;

 private:
  Place place_;
};

template <class... Args>
[[noreturn]] void refuse(Place place, fmt::format_string<Args...> message, Args&&... args) {
  throw Refusal(place, fmt::format(message, std::forward<Args>(args)...));
}

// "; did you mean x?" if one of `known` is close to `name`, or else `otherwise`.
std::string suggest(std::string_view name, const std::vector<std::string_view>& known,
                    std::string_view otherwise = {});

}  // namespace hw::sql

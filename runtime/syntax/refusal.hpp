#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hw::sql {

using SqlLocation = int;  // a byte offset into the query's text

// `message` after its line and column, followed by that line of `sql` and a caret under `location`.
std::string in_context(std::string_view sql, SqlLocation location, std::string_view message);

// Why a query cannot be run. plan_query turns it into an Error.
class Refusal : public std::runtime_error {
 public:
  Refusal(SqlLocation location, const std::string& message)
      : std::runtime_error(message), location_(location) {}

  SqlLocation location() const { return location_; }

 private:
  SqlLocation location_;
};

// Throws a Refusal that points at `location`.
template <class... Args>
[[noreturn]] void refuse(SqlLocation location, fmt::format_string<Args...> message,
                         Args&&... args) {
  throw Refusal(location, fmt::format(message, std::forward<Args>(args)...));
}

// "; did you mean x?" if one of `known` is close to `name`, or else `otherwise`. A name with
// capitals is put between `quote`s.
std::string suggest(std::string_view name, const std::vector<std::string_view>& known,
                    std::string_view otherwise = {}, std::string_view quote = "\"");

}  // namespace hw::sql

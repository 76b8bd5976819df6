#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/syntax/refusal.hpp"

namespace hw::sql {

// Collects what is said about SQL that runs, but may not mean what it says. A warning never changes
// the plan. Each place in the query gets its first warning only.
class Warnings {
 public:
  template <class... Args>
  void add(SqlLocation location, fmt::format_string<Args...> message, Args&&... args) {
    if (messages_.size() == kMost || messages_.contains(location)) return;
    messages_.emplace(location, fmt::format(message, std::forward<Args>(args)...));
  }

  // In the order of the query's text, each with its line, column and caret.
  std::vector<std::string> in_context(std::string_view sql) const {
    std::vector<std::string> all;
    all.reserve(messages_.size());
    for (const auto& [location, message] : messages_) {
      all.push_back(sql::in_context(sql, location, message));
    }
    return all;
  }

 private:
  static constexpr std::size_t kMost = 100;

  std::map<SqlLocation, std::string> messages_;
};

}  // namespace hw::sql

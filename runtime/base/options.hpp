#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <variant>

#include "runtime/base/time.hpp"

namespace hw {

// Named settings. Each getter takes the default, and throws Code::invalid_option for a value that
// does not fit. Numbers may not be negative.
class Options {
 public:
  using Setting = std::variant<std::string, std::int64_t, double>;

  void set(std::string_view name, Setting value);
  bool has(std::string_view name) const { return settings_.contains(name); }

  // Throws Code::unknown_option for any other name.
  void allow_only(std::initializer_list<std::string_view> names) const;

  std::string text(std::string_view name, std::string_view otherwise = {}) const;
  bool flag(std::string_view name, bool otherwise) const;
  std::int64_t count(std::string_view name, std::int64_t otherwise) const;
  std::int64_t bytes(std::string_view name, std::int64_t otherwise) const;
  Duration duration(std::string_view name, Duration otherwise) const;

 private:
  template <class Parse>
  std::int64_t number(std::string_view name, std::int64_t otherwise, std::string_view expected,
                      Parse parse) const;

  std::map<std::string, Setting, std::less<>> settings_;
};

}  // namespace hw

#include "runtime/base/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "runtime/base/error.hpp"
#include "runtime/base/quantity.hpp"

namespace hw {
namespace {

using Parsed = std::optional<std::int64_t>;

constexpr std::int64_t kLargest = std::int64_t{1} << 53;
constexpr std::array<Unit, 9> kByteUnits{{
    {1, {"b", "byte", "bytes"}},
    {1'000, {"kb"}},
    {1'000'000, {"mb"}},
    {1'000'000'000, {"gb"}},
    {1'000'000'000'000, {"tb"}},
    {std::int64_t{1} << 10, {"kib", "k"}},
    {std::int64_t{1} << 20, {"mib", "m"}},
    {std::int64_t{1} << 30, {"gib", "g"}},
    {std::int64_t{1} << 40, {"tib", "t"}},
}};

Parsed parse_integer(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? Parsed(value) : std::nullopt;
}

[[noreturn]] void refuse(std::string_view name, const Options::Setting& setting,
                         std::string_view expected) {
  fail(Code::invalid_option, "option {} is '{}', but must be {}", name,
       std::visit([](const auto& value) { return fmt::to_string(value); }, setting), expected);
}

}  // namespace

void Options::set(std::string_view name, Setting value) {
  settings_.insert_or_assign(std::string(name), std::move(value));
}

void Options::allow_only(std::initializer_list<std::string_view> names) const {
  for (const auto& [name, value] : settings_) {
    if (std::find(names.begin(), names.end(), name) != names.end()) continue;
    if (names.size() == 0) fail(Code::unknown_option, "unknown option {}: none applies here", name);
    fail(Code::unknown_option, "unknown option {}: expected one of {}", name,
         fmt::join(names, ", "));
  }
}

std::string Options::text(std::string_view name, std::string_view otherwise) const {
  const auto found = settings_.find(name);
  if (found == settings_.end()) return std::string(otherwise);
  const auto* text = std::get_if<std::string>(&found->second);
  if (text == nullptr) refuse(name, found->second, "text");
  return *text;
}

template <class Parse>
std::int64_t Options::number(std::string_view name, std::int64_t otherwise,
                             std::string_view expected, Parse parse) const {
  const auto found = settings_.find(name);
  if (found == settings_.end()) return otherwise;
  // Not an optional: compilers test an empty one's value too, which Valgrind then reports.
  std::int64_t value = -1;
  if (const auto* text = std::get_if<std::string>(&found->second)) {
    value = parse(*text).value_or(-1);
  } else if (const auto* real = std::get_if<double>(&found->second)) {
    if (*real == std::floor(*real) && std::abs(*real) <= kLargest) value = std::llround(*real);
  } else {
    value = std::get<std::int64_t>(found->second);
  }
  if (value < 0 || value > kLargest) refuse(name, found->second, expected);
  return value;
}

bool Options::flag(std::string_view name, bool otherwise) const {
  return 0 != number(name, otherwise ? 1 : 0, "true or false", [](std::string_view text) -> Parsed {
           if (text == "true" || text == "on" || text == "1") return 1;
           if (text == "false" || text == "off" || text == "0") return 0;
           return std::nullopt;
         });
}

std::int64_t Options::count(std::string_view name, std::int64_t otherwise) const {
  return number(name, otherwise, "a whole number, 0 or more", parse_integer);
}

std::int64_t Options::bytes(std::string_view name, std::int64_t otherwise) const {
  return number(name, otherwise, "a size such as '64MiB'", [](std::string_view text) {
    const Parsed plain = parse_integer(text);
    return plain ? plain : parse_quantity(text, kByteUnits, kLargest);
  });
}

Duration Options::duration(std::string_view name, Duration otherwise) const {
  return number(name, otherwise, "a duration such as '10 seconds'", [](std::string_view text) {
    return text == "0" ? Parsed(0) : parse_duration(text);  // the same in any unit
  });
}

}  // namespace hw

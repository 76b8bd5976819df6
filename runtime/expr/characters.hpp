#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

// Counting and finding the characters of TEXT, which is always valid UTF-8.
namespace hw::kernel {

inline bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

inline std::int64_t length(std::string_view text) {
  return std::count_if(text.begin(), text.end(), starts_character);
}

inline std::string_view head(std::string_view text, std::int64_t characters) {
  std::size_t at = 0;
  for (std::int64_t seen = 0; at < text.size(); ++at) {
    if (starts_character(text[at]) && seen++ >= characters) break;
  }
  return text.substr(0, at);
}

inline std::string_view after(std::string_view text, std::int64_t characters) {
  return text.substr(head(text, characters).size());
}

// Takes linear time, which string_view::find does not promise.
inline std::size_t find(std::string_view text, std::string_view part) {
  if (part.empty()) return 0;
  if (text.size() < part.size()) return std::string_view::npos;
  const void* found = memmem(text.data(), text.size(), part.data(), part.size());
  return found == nullptr ? std::string_view::npos : static_cast<const char*>(found) - text.data();
}

}  // namespace hw::kernel

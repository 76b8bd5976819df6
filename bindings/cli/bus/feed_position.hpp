#pragma once

#include <fmt/core.h>

#include <array>
#include <cinttypes>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>

namespace hw::cli {

// Which part of a feed a message is. Every message that `bridge` sends is marked with one.
struct FeedPosition {
  std::string run;
  std::uint64_t sequence = 0;  // of the frame
  std::uint64_t index = 0;     // among that frame's messages, from 1; 0 in a snapshot before it

  std::string text() const { return fmt::format("{}:{}:{}", run, sequence, index); }

  static std::optional<FeedPosition> parse(const std::string& text) {
    std::array<char, 33> run{};
    std::uint64_t sequence = 0, index = 0;
    const int fields = std::sscanf(text.c_str(), "%32[0-9a-f]:%" SCNu64 ":%" SCNu64, run.data(),
                                   &sequence, &index);
    if (fields != 3) return std::nullopt;
    return FeedPosition{run.data(), sequence, index};
  }
};

}  // namespace hw::cli

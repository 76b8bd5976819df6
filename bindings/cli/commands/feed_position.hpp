#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <optional>
#include <sstream>
#include <string>

namespace hw::cli {

// Which part of a feed a message is. Every message that `bridge` sends is marked with one.
struct FeedPosition {
  std::string run;
  std::uint64_t sequence = 0;  // of the frame
  std::uint64_t index = 0;     // among that frame's messages, from 1; 0 in a snapshot before it

  std::string text() const { return fmt::format("{}:{}:{}", run, sequence, index); }

  static std::optional<FeedPosition> parse(const std::string& text) {
    FeedPosition position;
    std::istringstream fields(text);
    char colon = 0;
    std::getline(fields, position.run, ':') >> position.sequence >> colon >> position.index;
    return fields && colon == ':' ? std::optional(position) : std::nullopt;
  }
};

}  // namespace hw::cli

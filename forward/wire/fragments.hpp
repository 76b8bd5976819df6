#pragma once

#include "forward/wire/wire.hpp"

// Cutting an event that is too large for a frame.
namespace hw {

inline constexpr std::size_t kFragmentBytes = std::size_t{480} << 10;

inline std::size_t fewest_fragments(std::size_t bytes) {
  return (bytes + kFragmentBytes - 1) / kFragmentBytes;
}

// An event of `total` bytes, in pieces of `piece`. Zeros follow `bytes` if they are fewer.
struct Fragments {
  // Exactly `count` pieces. That lets a result take the same frames in both versions.
  static Fragments evenly(std::string_view bytes, std::size_t count);

  std::size_t count() const { return (total + piece - 1) / piece; }
  void write(std::size_t index, wire::Fragment::Builder to) const;

  std::string_view bytes;
  std::size_t piece = kFragmentBytes;
  std::size_t total = bytes.size();
};

}  // namespace hw

#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/base/buffer.hpp"

namespace hw {

// A frame has the second version only if it has packed events.
inline constexpr std::uint16_t kPlainVersion = 1;
inline constexpr std::uint16_t kPackedVersion = 2;

// Writers keep within these limits, and readers refuse what is beyond them.
inline constexpr std::size_t kMaxFrameBytes = (std::size_t{512} << 10) - 8;
inline constexpr std::size_t kMaxPackedResultBytes = std::size_t{2} << 30;
// Those of version 1.
inline constexpr std::size_t kMaxEventBytes = std::size_t{256} << 20;
inline constexpr std::size_t kMaxResultLinks = std::size_t{1} << 26;  // from a row to a parent

struct RunId {
  static RunId random();
  static std::optional<RunId> from_bytes(std::string_view bytes);
  static std::optional<RunId> from_hex(std::string_view text);
  std::string hex() const;

  auto operator<=>(const RunId&) const = default;

  std::array<std::uint8_t, 16> bytes{};
};

// A Cap'n Proto message, aligned as its reader demands.
using Words = Buffer<std::uint64_t>;

inline constexpr std::size_t kWordBytes = sizeof(std::uint64_t);

inline std::string_view view_of(const Words& words) {
  return {reinterpret_cast<const char*>(words.data()), words.size() * kWordBytes};
}

// The bytes of one frame, and what its header says. Outlets and readers share it.
struct Frame {
  std::string_view bytes() const { return view_of(words); }

  Words words;
  std::uint16_t version = kPlainVersion;
  RunId run;
  std::uint64_t sequence = 0;
  bool is_heartbeat = false;
  bool is_end = false;

  bool is_snapshot = false;
  bool is_last_part = false;
  std::uint32_t part = 0;

  // An event that is too large for a frame goes on in so many more.
  std::uint64_t pieces_to_come = 0;
  bool continues_event = false;
  bool is_packed_fragment = false;  // its event is a result
};

using FramePtr = std::shared_ptr<const Frame>;
using FrameSink = std::function<void(FramePtr)>;

// These check the header alone, and throw Code::corrupt or, for a later version, unsupported.
FramePtr read_frame(Words words);
FramePtr read_frame(std::string_view bytes);

FramePtr make_heartbeat(const RunId& run, std::uint64_t next_sequence);

}  // namespace hw

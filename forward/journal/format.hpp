#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// The layout of a segment file, which docs/journal.md explains. Numbers are little-endian.
namespace hw {

// The first had only frames of version 1, and no copies of streams.
inline constexpr std::uint32_t kJournalVersion = 2;

struct SegmentHeader {
  std::array<char, 8> magic{'H', 'W', 'J', 'O', 'U', 'R', 'N', 'L'};
  std::uint32_t version = kJournalVersion;
  std::uint32_t inverted_version = ~kJournalVersion;  // tells a later version from damage
};

// A frame follows each.
struct RecordHeader {
  static constexpr std::uint32_t kMarker = 0x4657'48f7;
  static constexpr std::uint32_t kStreamCopyMarker = 0x5357'48f7;  // its frame is none of the run's

  std::uint32_t marker = kMarker;
  std::uint32_t size = 0;
  std::uint64_t checksum = 0;
};

static_assert(sizeof(SegmentHeader) == 16 && sizeof(RecordHeader) == 16);

// It depends on the record's offset, so a journal carried in some row's bytes is not taken for
// records by a reader that searches past damage.
std::uint64_t record_checksum(std::string_view frame, std::uint64_t offset);

}  // namespace hw

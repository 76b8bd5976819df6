#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/base/time.hpp"

namespace hw {

// Says in which blocks of a segment something may be. It is coarse: a block is worth reading for a
// number only if one of its spans covers that number, and may then still lack it.
struct SegmentIndex {
  // Successive records that hold whole events.
  struct Block {
    std::uint64_t offset = 0;
    std::uint64_t end = 0;
  };

  enum class SpanKind : std::uint32_t {
    stream,    // it is declared
    rejected,  // it has rejected rows
    inputs,    // their numbers
    expired,
    edges,    // the numbers of the inputs that results have
    results,  // their numbers
    times,    // of results, as ordered() gives them
  };

  struct Key {
    SpanKind kind{};
    std::uint32_t stream = 0;
    std::uint32_t partition = 0;

    auto operator<=>(const Key&) const = default;
  };

  struct Span {
    Key key;
    std::uint32_t block = 0;
    std::uint64_t first = 0;
    std::uint64_t last = 0;
  };

  struct Summary {
    std::uint64_t end = 0;          // of the last block
    std::uint64_t last_record = 0;  // its offset
    std::uint64_t next_sequence = 0;
    std::uint64_t result_count = 0;
    std::uint32_t snapshot_blocks = 0;  // so many at the start hold the opening snapshot
    std::uint16_t has_snapshot = 0;     // up to its last part
    std::uint16_t has_end = 0;
  };

  Summary summary;
  std::vector<Block> blocks;
  std::vector<Span> spans;  // by block
  std::string damage;       // the first that was passed over
};

using SpanKind = SegmentIndex::SpanKind;

// Times as unsigned numbers in the same order, and back.
constexpr std::uint64_t ordered(Time time) {
  return static_cast<std::uint64_t>(time) ^ static_cast<std::uint64_t>(kNoTime);
}
constexpr Time time_of(std::uint64_t number) { return static_cast<Time>(number) ^ kNoTime; }

}  // namespace hw

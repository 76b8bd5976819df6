#include "forward/journal/format.hpp"

#include <xxhash.h>

std::uint64_t hw::record_checksum(std::string_view frame, std::uint64_t offset) {
  return XXH3_64bits_withSeed(frame.data(), frame.size(), offset);
}

#pragma once

#include <cstdint>

namespace hw::connectors {

// Where an input stands, so that another process can read on from there.
struct Bookmark {
  std::uint64_t rows = 0;    // given so far, malformed ones too
  std::uint64_t offset = 0;  // bytes of a file's text, a bus's position, or rows given in order
  std::uint64_t line = 0;
  bool in_skipped_line = false;
};

}  // namespace hw::connectors

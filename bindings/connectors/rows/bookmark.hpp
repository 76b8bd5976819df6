#pragma once

#include <cstdint>
#include <string>

namespace hw::connectors {

// What earlier rows have told a parser, on which its reading of later ones depends.
struct ParserState {
  bool operator==(const ParserState&) const = default;

  std::uint64_t context = 0;  // about this place in the text, such as that an array is open
  std::string learnt;         // about the rows, so it holds for a new pipe too
};

// Where an input stands, so that another process can read on from there.
struct Bookmark {
  std::uint64_t rows = 0;    // given so far, malformed ones too
  std::uint64_t offset = 0;  // bytes of a file's text, a bus's position, or rows given in order
  std::uint64_t line = 0;    // or the rows given of the message at that position
  bool in_skipped_line = false;
  ParserState parser{};
  std::string identity{};  // tells a topic or a growing file from a later one of the same name
  std::uint64_t rows_before = 0;  // those of `rows` that were in files which have been rotated away
};

}  // namespace hw::connectors

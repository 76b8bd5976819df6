#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "bindings/connectors/text/byte_stream.hpp"

namespace hw::connectors {

// How far a regular file has been read, while someone may still append to it or truncate it.
class Growth {
 public:
  // Notes how the file starts, so that a truncation shows even before it is read.
  explicit Growth(const File& file);

  // They have to wait at the file's end until `stop`, and whenever `is_in(file)` is false. The file
  // and this must outlive them.
  std::unique_ptr<Bytes> bytes_of(const File& file);
  // Nothing more will be appended.
  void stop() { has_stopped_ = true; }

  // Whether a file has those first bytes, and in their place the ones that were read last. Its size
  // alone would not show that it was truncated and has grown again.
  bool is_in(const File& file) const;
  std::uint64_t position() const { return position_; }

 private:
  class GrowingBytes;

  std::string first_bytes_;
  std::uint64_t position_ = 0;
  std::string last_bytes_;
  bool has_stopped_ = false;
};

}  // namespace hw::connectors

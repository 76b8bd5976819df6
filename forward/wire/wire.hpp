#pragma once

#include <bit>
#include <string_view>
#include <vector>

#include "forward/wire/capnp.hpp"
// The schema needs that header before it.
#include "forward/headwater.capnp.h"
#include "forward/wire/frame.hpp"
#include "runtime/base/error.hpp"

// What the files that use Cap'n Proto have in common. No other header of ours includes it.
namespace hw {

static_assert(std::endian::native == std::endian::little, "cells are copied to the wire in bulk");

inline constexpr std::size_t kFrameHeaderWords = 32;  // at most

// A message from outside. Each part of it may be fetched only a few times, so that pointers to one
// place cannot make it seem larger than it is.
class UntrustedMessage : public capnp::FlatArrayMessageReader {
 public:
  explicit UntrustedMessage(const Words& words);
};

// A message to write. Short of memory it throws std::bad_alloc, where MallocMessageBuilder would
// throw an error of its own or leak a segment.
class NewMessage final : public capnp::MessageBuilder {
 public:
  explicit NewMessage(std::size_t first_words = 1024) : next_words_(first_words) {}
  // Starts in `scratch`, which is all zeros, and is left so.
  explicit NewMessage(Words& scratch) : scratch_(&scratch), next_words_(scratch.size()) {}
  ~NewMessage() override;

  kj::ArrayPtr<capnp::word> allocateSegment(unsigned least_words) override;

 private:
  Words* scratch_ = nullptr;
  std::size_t next_words_;
  std::size_t words_ = 0;
  std::vector<Words> segments_;
};

// Runs `read`, and turns Cap'n Proto's complaints into Code::corrupt.
template <class Read>
decltype(auto) reading(std::string_view what, Read&& read) {
  try {
    return read();
  } catch (const kj::Exception& error) {
    fail(Code::corrupt, "{} is not a valid Cap'n Proto message: {}", what,
         error.getDescription().cStr());
  }
}

inline std::string_view view_of(kj::ArrayPtr<const kj::byte> data) {
  return {reinterpret_cast<const char*>(data.begin()), data.size()};
}

inline capnp::Data::Reader data_of(std::string_view bytes) {
  return {reinterpret_cast<const kj::byte*>(bytes.empty() ? "" : bytes.data()), bytes.size()};
}

inline capnp::Data::Reader data_of(const RunId& run) {
  return {run.bytes.data(), run.bytes.size()};
}

Words copy_to_words(std::string_view what, std::string_view bytes);
Words serialize(capnp::MessageBuilder& message);
wire::Frame::Builder start_frame(capnp::MessageBuilder& message, const RunId& run,
                                 std::uint64_t sequence, std::uint16_t version = kPlainVersion);

}  // namespace hw

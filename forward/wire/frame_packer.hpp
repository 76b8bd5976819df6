#pragma once

#include <optional>
#include <vector>

#include "forward/wire/fragments.hpp"

namespace hw {

// Gathers events into numbered frames, and cuts one that is too large into fragments. A frame with
// packed events never has more than would fit in one frame of version 1.
class FramePacker {
 public:
  static constexpr std::size_t kLargestWholeEvent = 60'000;  // in words

  // A snapshot has a `first_part`.
  FramePacker(const RunId& run, std::uint64_t sequence, std::optional<std::uint32_t> first_part,
              FrameSink sink);

  // `fill` writes an event of at most `words` words, far pointers included.
  template <class Fill>
  void add(std::size_t words, Fill&& fill) {
    if (words > kLargestWholeEvent) [[unlikely]] {
      NewMessage message;
      fill(message.initRoot<wire::Event>());
      add_fragments(message);
      return;
    }
    fill(add_event(words, words));
  }

  // `set` is the event's setter. Neither the bytes nor their `plain_words` in version 1 may be more
  // than kLargestWholeEvent.
  void add_packed(void (wire::Event::Builder::*set)(capnp::Data::Reader), std::string_view bytes,
                  std::size_t plain_words);
  // One result that is too large for that.
  void add_packed_fragments(std::string_view bytes, std::size_t plain_words);

  // Sends the events so far as a frame, if there are any.
  void seal();
  void seal_last_part();

 private:
  capnp::Orphanage make_room(std::size_t words, std::size_t plain_words);
  wire::Event::Builder add_event(std::size_t words, std::size_t plain_words);
  void add_fragments(capnp::MessageBuilder& event);
  void send_fragments(const Fragments& fragments, std::uint16_t version);
  wire::Frame::Builder start(capnp::MessageBuilder& message, std::uint16_t version);
  void send_events(bool is_last_part);
  void send(Words words);

  RunId run_;
  std::uint64_t sequence_;
  std::optional<std::uint32_t> part_;  // of a snapshot
  FrameSink sink_;

  Words scratch_;  // zero between frames
  std::optional<NewMessage> message_;
  std::vector<capnp::Orphan<wire::Event>> events_;
  std::uint16_t version_ = kPlainVersion;
  std::size_t words_ = 0;
  std::size_t plain_words_ = 0;
};

}  // namespace hw

#pragma once

#include <optional>
#include <vector>

#include "forward/wire/wire.hpp"

namespace hw {

// Gathers events into numbered frames, and cuts one that is too large into fragments.
class FramePacker {
 public:
  FramePacker(const RunId& run, std::uint64_t sequence, bool is_snapshot, FrameSink sink);

  // `fill` writes an event of at most `words` words, far pointers included.
  template <class Fill>
  void add(std::size_t words, Fill&& fill) {
    if (words > kLargestWholeEvent) [[unlikely]] {
      NewMessage message;
      fill(message.initRoot<wire::Event>());
      add_fragments(message);
      return;
    }
    auto event = make_room(words).newOrphan<wire::Event>();
    fill(event.get());
    events_.push_back(std::move(event));
  }

  // Sends the events so far as a frame, if there are any.
  void seal();
  void seal_last_part();

 private:
  static constexpr std::size_t kLargestWholeEvent = 60'000;

  capnp::Orphanage make_room(std::size_t words);
  void add_fragments(capnp::MessageBuilder& event);
  wire::Frame::Builder start(capnp::MessageBuilder& message);
  void send_events(bool is_last_part);
  void send(Words words);

  RunId run_;
  std::uint64_t sequence_;
  std::optional<std::uint32_t> part_;  // of a snapshot
  FrameSink sink_;

  Words scratch_;  // zero between frames
  std::optional<NewMessage> message_;
  std::vector<capnp::Orphan<wire::Event>> events_;
  std::size_t words_ = 0;
};

}  // namespace hw

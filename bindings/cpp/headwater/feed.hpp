// The live graph: where it is sent, and how it is followed.

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "headwater/base.hpp"
#include "headwater/options.hpp"
#include "headwater/rows.hpp"

namespace headwater {

class Feed {
 public:
  explicit Feed(const Options& options = {}) {
    headwater_feed* made = nullptr;
    check(headwater_feed_new(options.get(), &made));
    handle_.reset(made);
  }

  // These two return the endpoint with any wildcard port filled in.
  std::string_view serve(std::string_view endpoint, const Options& options = {}) {
    return attach(headwater_feed_serve, endpoint, options);
  }
  std::string_view publish(std::string_view endpoint, const Options& options = {}) {
    return attach(headwater_feed_publish, endpoint, options);
  }
  // Returns what had to be repaired, if anything.
  std::string_view journal(std::string_view directory, const Options& options = {}) {
    return attach(headwater_feed_journal, directory, options);
  }
  void replay(std::string_view directory, const Options& options = {}) {
    check(headwater_feed_replay(get(), text(directory), options.get()));
  }
  // The id of its run. Ask after attaching the journal.
  std::string_view run() const {
    headwater_text id{};
    check(headwater_feed_run(get(), &id));
    return view(id);
  }

  // These two return false after a timeout.
  bool wait_for_subscribers(std::size_t count, Duration timeout = kForever) {
    std::uint8_t reached = 0;
    check(headwater_feed_wait_for_subscribers(get(), count, timeout.count(), &reached));
    return reached != 0;
  }
  bool drain(Duration timeout = kForever) {
    std::uint8_t reached = 0;
    check(headwater_feed_drain(get(), timeout.count(), &reached));
    return reached != 0;
  }
  void cancel() noexcept { headwater_feed_cancel(get()); }

  // Of the whole if `stream` is empty.
  std::int64_t stat(std::string_view stream, headwater_stat stat) const {
    std::int64_t value = 0;
    check(headwater_feed_stat(get(), text(stream), stat, &value));
    return value;
  }

  headwater_feed* get() const { return handle_.get(); }

 private:
  std::string_view attach(decltype(headwater_feed_serve)* outlet, std::string_view where,
                          const Options& options) {
    headwater_text answer{};
    check(outlet(get(), text(where), options.get(), &answer));
    return view(answer);
  }

  detail::Owned<headwater_feed, headwater_feed_free> handle_;
};

struct KeyPair {
  std::string public_key;
  std::string secret_key;
};

inline KeyPair keygen() {
  std::array<char, HEADWATER_KEY_SIZE> public_key{};
  std::array<char, HEADWATER_KEY_SIZE> secret_key{};
  check(headwater_keygen(public_key.data(), secret_key.data()));
  return {public_key.data(), secret_key.data()};
}

// Use only the members that its kind names.
class Event : public detail::Borrowed<headwater_event> {
 public:
  using Borrowed::Borrowed;
  headwater_event_kind kind() const { return (*this)->kind; }
  Stream stream() const { return *(*this)->stream; }
  Rows rows() const { return {(*this)->rows, (*this)->row_count}; }
  ExplanationView explanation() const { return *(*this)->explanation; }
  Time time() const { return Time(Duration((*this)->time)); }
  // What a gap says, or the new SQL of HEADWATER_EVENT_CHANGED.
  std::string_view message() const { return view((*this)->message); }
};

using Events = List<Event, headwater_event>;

class Reader {
 public:
  // Follows an endpoint or a journal's directory.
  static Reader open(std::string_view address, const Options& options = {}) {
    headwater_reader* made = nullptr;
    check(headwater_reader_open(text(address), options.get(), &made));
    return Reader(made);
  }
  // Follows a feed in this process.
  static Reader attach(Feed& feed, const Options& options = {}) {
    headwater_reader* made = nullptr;
    check(headwater_reader_attach(feed.get(), options.get(), &made));
    return Reader(made);
  }
  // Decodes what you give to `put_frame`.
  static Reader of_frames(const Options& options = {}) {
    headwater_reader* made = nullptr;
    check(headwater_reader_new(options.get(), &made));
    return Reader(made);
  }

  // Borrowed until the next call, and empty after a timeout.
  Events next(Duration timeout = kForever) {
    const headwater_event* events = nullptr;
    std::size_t count = 0;
    check(headwater_reader_next(get(), timeout.count(), &events, &count));
    return {events, count};
  }
  std::optional<headwater_frame> next_frame(Duration timeout = kForever) {
    headwater_frame frame{};
    check(headwater_reader_next_frame(get(), timeout.count(), &frame));
    return frame.bytes.size == 0 ? std::nullopt : std::optional(frame);
  }
  void put_frame(std::string_view bytes) { check(headwater_reader_put_frame(get(), text(bytes))); }

  int descriptor() {
    int descriptor = -1;
    check(headwater_reader_descriptor(get(), &descriptor));
    return descriptor;
  }
  void cancel() noexcept { headwater_reader_cancel(get()); }

  headwater_reader* get() const { return handle_.get(); }

 private:
  explicit Reader(headwater_reader* owned) : handle_(owned) {}

  detail::Owned<headwater_reader, headwater_reader_free> handle_;
};

}  // namespace headwater

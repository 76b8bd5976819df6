#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <thread>

#include "bindings/connectors/bus/client.hpp"

namespace hw::connectors {

// The bus cannot be used now, but may be later.
class Unreachable : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Credentials or certificates were refused. That is final, unless they have worked before.
class Denied : public Unreachable {
  using Unreachable::Unreachable;
};

class Interrupted : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Owns an object of a C library.
template <auto destroy>
struct Destroyer {
  void operator()(auto* object) const { destroy(object); }
};
template <class Object, auto destroy>
using Owned = std::unique_ptr<Object, Destroyer<destroy>>;

// A name that no other client has.
std::string unique_name();

class ClientBase : public Client {
 public:
  ClientBase(BusAddress address, const Host& host) : address_(std::move(address)), host_(host) {}

 protected:
  BusAddress address_;
  Host host_;
};

// Keeps trying a bus, with back-off, and tells the user how that is going.
class Link {
 public:
  using Clock = std::chrono::steady_clock;

  // How long the bus's word that there is nothing to read holds good.
  static constexpr std::chrono::milliseconds kQuietFor{1500};

  Link(BusAddress address, const Host& host) : address_(std::move(address)), host_(host) {}

  const BusAddress& address() const { return address_; }
  void say(std::string_view message) const;
  [[noreturn]] void fail(std::string_view message) const;

  // Repeats `attempt` while it throws Unreachable. Until the link has been up once, it gives up
  // after the connect timeout; from then on, never.
  auto persist(const auto& attempt) {
    for (;; pause()) {
      try {
        return attempt();
      } catch (const Unreachable& trouble) {
        down(trouble);
      }
    }
  }
  void up();
  void down(const Unreachable& trouble);
  // Any thread may ask.
  bool is_down() const { return is_down_; }

  // Repeats `exists` until it is true. `what` is missing until then.
  void await_topic(const Reading& reading, std::string_view what, const auto& exists) {
    if (persist(exists)) return;
    if (reading.options.stop_at_end) fail("there is no " + std::string(what));
    say("waiting for a " + std::string(what));
    while (!persist(exists)) sleep(kTopicPoll);
  }

  // Fails unless `position` lies from `first` to `end`.
  void check_position(std::uint64_t position, std::uint64_t first, std::uint64_t end,
                      std::string_view unit) const;
  [[noreturn]] void fail_as_replaced(std::string_view evidence) const;
  [[noreturn]] void fail_on_size(const Message& message) const;
  [[noreturn]] void fail_undelivered(std::size_t unacknowledged) const;
  // Call it while waiting for acknowledgements. It fails a moment after an interrupt.
  void check_patience(std::size_t unacknowledged);

  // Makes every sleep throw, so that a thread which works for the link ends.
  void close();
  bool is_closed() const { return closed_; }
  void sleep(std::chrono::milliseconds duration);

 private:
  static constexpr std::chrono::milliseconds kFirstDelay{100};
  static constexpr std::chrono::milliseconds kLongestDelay{5000};
  static constexpr std::chrono::milliseconds kTopicPoll{250};

  void pause();

  BusAddress address_;
  Host host_;
  std::thread::id owner_ = std::this_thread::get_id();
  Clock::time_point made_ = Clock::now();
  bool was_up_ = false;
  std::atomic<bool> is_down_ = false;
  std::chrono::milliseconds delay_ = kFirstDelay;
  std::optional<Clock::time_point> interrupted_at_;

  std::mutex mutex_;
  std::condition_variable closing_;
  std::atomic<bool> closed_ = false;
};

}  // namespace hw::connectors

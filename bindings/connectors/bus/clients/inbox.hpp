#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <span>
#include <vector>

#include "bindings/connectors/bus/clients/reconnector.hpp"

namespace hw::connectors {

// A descriptor that any thread can make readable.
class Bell {
 public:
  Bell();
  Bell(const Bell&) = delete;
  ~Bell();

  int descriptor() const { return descriptor_; }
  void ring() const;
  void clear() const;

 private:
  int descriptor_;
};

// Hands messages from the thread that receives them to the one that runs the command.
class Inbox {
 public:
  explicit Inbox(std::size_t most_bytes) : most_bytes_(most_bytes) {}

  // Moves from them. It waits while the inbox is full and open.
  void put(std::span<Message> messages);
  // The bus has nothing more for now, and nothing before `position`.
  void confirm_quiet(std::uint64_t position);
  void doubt_quiet();
  // These two take effect after the messages so far.
  void end();
  void fail(std::exception_ptr error);

  Consumer::State take(Message& message);
  std::uint64_t position() const { return position_; }
  void set_position(std::uint64_t position) { position_ = position; }
  int descriptor() const { return bell_.descriptor(); }
  void close();

 private:
  std::size_t most_bytes_;
  Bell bell_;
  std::vector<Message> taken_;  // these three are the taker's alone
  std::size_t given_ = 0;
  std::uint64_t position_ = 0;

  std::mutex mutex_;
  std::condition_variable has_room_;
  std::vector<Message> arrived_;
  std::size_t bytes_ = 0;
  Link::Clock::time_point quiet_until_;
  Link::Clock::time_point next_reminder_;
  std::uint64_t quiet_position_ = 0;
  bool ended_ = false;
  bool closed_ = false;
  std::exception_ptr error_;
};

}  // namespace hw::connectors

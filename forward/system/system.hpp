#pragma once

#include <chrono>
#include <functional>
#include <string_view>
#include <thread>
#include <utility>

#include "runtime/base/time.hpp"

namespace hw {

// Throws Code::io: "cannot ACTION SUBJECT: the system's reason".
[[noreturn]] void fail_system(int error, std::string_view action, std::string_view subject);

// An owned file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

// A descriptor that is readable from raise() until clear(). Any thread may call either.
class Signal {
 public:
  Signal();

  void raise() const noexcept;
  void clear() const noexcept;
  int descriptor() const { return event_.get(); }

 private:
  Descriptor event_;
};

using Clock = std::chrono::steady_clock;
using Deadline = Clock::time_point;

// A negative timeout never ends.
Deadline deadline_after(Duration timeout);
// For poll(2): rounded up, and -1 if the deadline never comes.
int milliseconds_until(Deadline deadline);

// Starts a thread that leaves the program's signals to the program's threads.
std::thread start_thread(const char* name, std::function<void()> body);

}  // namespace hw

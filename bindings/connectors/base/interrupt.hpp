// Ctrl-C and SIGTERM ask for a clean stop. A second one ends the process at once.

#pragma once

#include <chrono>
#include <functional>
#include <span>
#include <thread>

namespace hw::connectors {

void catch_interrupts();
// The signal that asked for a stop, or 0.
int interrupted();

// Returns when a descriptor is readable, on an interrupt, or after `timeout` unless it is negative.
void wait_for(std::span<const int> descriptors, std::chrono::microseconds timeout);

bool is_readable(int descriptor);

// While it lives, an interrupt calls `cancel` on another thread, to end a call that blocks.
class CancelOnInterrupt {
 public:
  explicit CancelOnInterrupt(std::function<void()> cancel);
  ~CancelOnInterrupt();

 private:
  int dismissed_;
  std::thread watcher_;
};

}  // namespace hw::connectors

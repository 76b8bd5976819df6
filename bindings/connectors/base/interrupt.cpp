#include "bindings/connectors/base/interrupt.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <utility>
#include <vector>

#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/stall.hpp"

namespace hw::connectors {
namespace {

std::atomic<int> caught = 0;
int caught_event = -1;  // never read, so it stays readable for every thread that waits

int new_event() {
  const int event = ::eventfd(0, EFD_CLOEXEC);
  if (event < 0) fail_to("create", "an event descriptor");
  return event;
}

void on_signal(int signal) {
  const int saved = errno;
  caught = signal;
  ::eventfd_write(caught_event, 1);
  errno = saved;
}

}  // namespace

void catch_interrupts() {
  static std::once_flag once;
  std::call_once(once, [] {
    caught_event = new_event();
    std::thread([] {
      while (interrupted() == 0) wait_for({}, std::chrono::microseconds(-1));
      wake_blocked_calls();
    }).detach();
    struct sigaction action {};
    action.sa_handler = on_signal;
    action.sa_flags = SA_RESETHAND | SA_RESTART;
    ::sigaction(SIGINT, &action, nullptr);
    ::sigaction(SIGTERM, &action, nullptr);
  });
}

int interrupted() { return caught; }

void wait_for(std::span<const int> descriptors, std::chrono::microseconds timeout) {
  std::vector<pollfd> wanted{{caught_event, POLLIN, 0}};
  for (const int descriptor : descriptors) wanted.push_back({descriptor, POLLIN, 0});
  const timespec limit{timeout.count() / 1'000'000, timeout.count() % 1'000'000 * 1000};
  ::ppoll(wanted.data(), wanted.size(), timeout.count() < 0 ? nullptr : &limit, nullptr);
}

bool is_readable(int descriptor) {
  pollfd wanted{descriptor, POLLIN, 0};
  return ::poll(&wanted, 1, 0) != 0;
}

CancelOnInterrupt::CancelOnInterrupt(std::function<void()> cancel)
    : dismissed_(new_event()), watcher_([this, cancel = std::move(cancel)] {
        wait_for({&dismissed_, 1}, std::chrono::microseconds(-1));
        if (interrupted() != 0) cancel();
      }) {}

CancelOnInterrupt::~CancelOnInterrupt() {
  ::eventfd_write(dismissed_, 1);
  watcher_.join();
  ::close(dismissed_);
}

}  // namespace hw::connectors

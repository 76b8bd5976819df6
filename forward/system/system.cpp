#include "forward/system/system.hpp"

#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <system_error>

#include "runtime/base/error.hpp"

namespace hw {

void fail_system(int error, std::string_view action, std::string_view subject) {
  if (error == ENOMEM) throw std::bad_alloc();
  fail(Code::io, "cannot {} {}: {}", action, subject, std::generic_category().message(error));
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Signal::Signal() : event_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!event_) fail_system(errno, "make", "an event descriptor");
}

void Signal::raise() const noexcept { eventfd_write(event_.get(), 1); }

void Signal::clear() const noexcept {
  eventfd_t count = 0;
  eventfd_read(event_.get(), &count);
}

Deadline deadline_after(Duration timeout) {
  if (timeout < 0 || timeout > kLongestDuration) return Deadline::max();
  return Clock::now() + std::chrono::microseconds(timeout);
}

int milliseconds_until(Deadline deadline) {
  if (deadline == Deadline::max()) return -1;
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
  return static_cast<int>(std::clamp<std::int64_t>(left.count(), 0, kHour / kMillisecond));
}

std::thread start_thread(const char* name, std::function<void()> body) {
  struct BlockedSignals {
    BlockedSignals() {
      sigset_t all;
      sigfillset(&all);
      pthread_sigmask(SIG_SETMASK, &all, &before);
    }
    ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before, nullptr); }
    sigset_t before;
  } const blocked;
  try {
    std::thread thread(std::move(body));
    pthread_setname_np(thread.native_handle(), name);
    return thread;
  } catch (const std::system_error& error) {
    fail(Code::out_of_memory, "cannot start the thread {}: {}", name, error.what());
  }
}

}  // namespace hw

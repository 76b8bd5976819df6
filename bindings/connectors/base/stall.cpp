#include "bindings/connectors/base/stall.hpp"

#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

// A descriptor that other processes share cannot be made non-blocking, so a signal breaks the call.
namespace hw::connectors {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr int kWakeSignal = SIGURG;  // which nothing else here uses, and whose default is harmless

std::atomic<bool> is_stopping = false;
// Once one call has been given up, others are not waited for: they often have the same reader.
std::atomic<bool> has_stalled = false;

// The threads that are in a call. It is never destroyed, as the thread that wakes them never ends.
struct Callers {
  std::mutex mutex;
  std::vector<pthread_t> threads;
};

Callers& callers() {
  static auto* const all = new Callers;
  return *all;
}

}  // namespace

ssize_t unless_stalled(const std::function<ssize_t()>& call) {
  std::unique_lock lock(callers().mutex);
  callers().threads.push_back(::pthread_self());
  lock.unlock();
  ssize_t result = 0;
  int problem = 0;
  std::optional<Clock::time_point> deadline;
  do {
    result = call();
    problem = result < 0 ? errno : 0;
    if (problem != EINTR || !is_stopping) continue;
    if (!deadline) deadline = Clock::now() + (has_stalled ? 0s : 2s);
    if (Clock::now() >= *deadline) problem = ETIMEDOUT;
  } while (problem == EINTR);
  if (problem == ETIMEDOUT) has_stalled = true;
  lock.lock();
  std::erase(callers().threads, ::pthread_self());
  lock.unlock();
  errno = problem;
  return result;
}

bool write_unless_stalled(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written =
        unless_stalled([&] { return ::write(descriptor, bytes.data(), bytes.size()); });
    pollfd wanted{descriptor, POLLOUT, 0};
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno != EAGAIN || unless_stalled([&] { return ::poll(&wanted, 1, -1); }) < 0) {
      return false;
    }
  }
  return true;
}

void wake_blocked_calls() {
  struct sigaction action {};
  action.sa_handler = [](int) {};
  ::sigaction(kWakeSignal, &action, nullptr);
  is_stopping = true;
  for (;; std::this_thread::sleep_for(50ms)) {
    const std::lock_guard lock(callers().mutex);
    for (const pthread_t thread : callers().threads) ::pthread_kill(thread, kWakeSignal);
  }
}

}  // namespace hw::connectors

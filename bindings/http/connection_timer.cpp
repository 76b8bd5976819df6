#include "bindings/http/connection_timer.hpp"

#include <sys/socket.h>

namespace hw::http {

ConnectionTimer::ConnectionTimer(std::chrono::milliseconds limit)
    : limit_(limit), watcher_([this](const std::stop_token& stop) { watch(stop); }) {}

void ConnectionTimer::add(int socket) {
  const std::scoped_lock lock(mutex_);
  deadlines_[socket] = Clock::now() + limit_;
}

void ConnectionTimer::remove(int socket) {
  const std::scoped_lock lock(mutex_);
  deadlines_.erase(socket);
}

void ConnectionTimer::watch(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    stopped_.wait_for(lock, stop, limit_ / 30, [] { return false; });
    for (const auto& [socket, deadline] : deadlines_) {
      if (deadline <= Clock::now()) shutdown(socket, SHUT_RDWR);
    }
  }
}

}  // namespace hw::http

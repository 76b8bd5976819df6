#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

namespace hw::http {

// Shuts down sockets that have been open too long. libmicrohttpd times out only those that are
// idle, so a client that sent a byte now and then could keep its connection for days.
class ConnectionTimer {
 public:
  explicit ConnectionTimer(std::chrono::milliseconds limit);

  void add(int socket);
  // Call it before the socket is closed.
  void remove(int socket);

 private:
  using Clock = std::chrono::steady_clock;

  void watch(const std::stop_token& stop);

  std::chrono::milliseconds limit_;
  std::mutex mutex_;
  std::condition_variable_any stopped_;
  std::map<int, Clock::time_point> deadlines_;
  std::jthread watcher_;
};

}  // namespace hw::http

#pragma once

#include <atomic>
#include <string>
#include <thread>

#include "forward/system/system.hpp"

namespace hw::test {

// Carries one connection at a time from a loopback port of its own to a loopback endpoint.
class Proxy {
 public:
  enum class Fault { hang_up, fall_silent };

  // The first `cuts` connections break after a seeded number of bytes from the server.
  Proxy(const std::string& endpoint, int cuts, Fault fault);
  ~Proxy();

  const std::string& endpoint() const { return endpoint_; }
  int cuts_left() const { return cuts_left_; }

 private:
  void run();
  bool carry(int client, int server, std::size_t allowance);

  int server_port_;
  std::atomic<int> cuts_left_;
  Fault fault_;
  Descriptor listener_;
  std::string endpoint_;
  Signal stop_;
  std::thread thread_;
};

}  // namespace hw::test

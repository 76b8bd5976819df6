#pragma once

#include <deque>
#include <random>

#include "capi/internal/headwater_host.h"
#include "tests/support/query.hpp"

namespace headwater::test {

// A host engine on one thread, whose messages take random times to arrive.
class Workers {
 public:
  Workers(std::string_view sql, std::uint32_t workers, std::string_view mode,
          std::uint64_t seed = 1);

  Query& operator[](std::size_t worker) { return workers_[worker]; }
  std::size_t channel_count() const { return channels_.size(); }

  void assign(const std::string& table, std::uint32_t partition, std::uint32_t reader);

  // One worker sends what it has, and receives some of what is on its way to it.
  void step();
  // All do, until nothing is left to happen.
  void settle();
  // Ends every input, too.
  void finish();

  std::vector<std::string> sent;  // every message so far

 private:
  using Progress = headwater_host_progress;

  struct InFlight {
    std::string message;
    Progress promised;
  };

  struct Channel {
    std::vector<Progress> promised;            // by worker
    std::vector<std::deque<InFlight>> queues;  // by receiver, then sender
  };

  void send(std::size_t worker);
  void receive(std::size_t worker, bool takes_all);

  std::deque<Query> workers_;
  std::vector<Channel> channels_;
  std::mt19937_64 random_;
};

}  // namespace headwater::test

#pragma once

#include <map>
#include <mutex>
#include <string>

#include "bindings/connectors/bus/clients/kafka_handle.hpp"

namespace hw::connectors {

// Stores offsets for a consumer group without joining it, so that lag monitors can see a run. They
// are never read back, so a failure is reported and tried again, but stops nothing.
class KafkaGroup {
 public:
  KafkaGroup(Link& link, KafkaHandle& handle, std::string name);

  // Any thread may call it.
  void commit(int partition, std::uint64_t offset);
  // Sends what is new, and waits so long for an answer. Returns whether all is stored.
  bool serve(std::chrono::milliseconds timeout);
  // Waits a few seconds at most.
  void finish();

 private:
  using Offsets = std::map<int, std::uint64_t>;

  void send(const Offsets& offsets);
  void take_answer(rd_kafka_event_t& answer);

  Link& link_;
  KafkaHandle& handle_;
  std::string name_;
  KafkaQueue answers_;
  std::optional<Offsets> sent_;  // and not answered yet
  Offsets stored_;
  Link::Clock::time_point not_before_;
  rd_kafka_resp_err_t last_error_ = RD_KAFKA_RESP_ERR_NO_ERROR;

  std::mutex mutex_;
  Offsets wanted_;
};

}  // namespace hw::connectors

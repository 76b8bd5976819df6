#pragma once

#include <deque>

#include "runtime/exchange/message_reader.hpp"
#include "runtime/exchange/message_writer.hpp"
#include "runtime/operators/operator.hpp"

namespace hw::engine {

// Both ends of a channel between two stages. Rows that belong on this worker go straight through.
class Exchange final : public Operator {
 public:
  explicit Exchange(const OperatorArgs& args);

  void push(std::size_t port, const Batch& batch) override;
  void advance() override { watermark_ = reached.watermark; }
  bool can_save() const override { return false; }
  std::size_t bytes_held() const override;
  std::string_view what_it_holds() const override { return "rows that are to go to other workers"; }

  // Returns the time of the message's oldest input.
  Time receive(const ExchangeMessage& message);

  std::deque<AddressedMessage> outgoing;
  Progress promised;  // by this worker
  Progress reached;   // by all workers, and by what is on its way

 private:
  void route(const Batch& batch);
  void send(std::uint32_t worker, const Batch& batch, Selection rows);

  const plan::Exchange& plan_;
  const WorkerTopology topology_;
  MessageWriter writer_;
  MessageReader reader_;
  Buffer<std::uint64_t> hashes_;
  std::vector<Buffer<std::uint32_t>> routes_;  // rows, by worker
};

}  // namespace hw::engine

#include "runtime/pipeline/pipeline.hpp"

// The calls of a host engine on one of its workers.
namespace hw::engine {

WorkerExchange& Pipeline::share() {
  if (!worker_) fail(Code::out_of_order, "this pipeline is not a worker of a host engine");
  return *worker_;
}

void Pipeline::disown(std::uint32_t source) {
  share();
  Source& remote = find_open(source);
  remote.partition->is_remote = true;
  remote.was_closed_by_caller = true;
}

void Pipeline::receive(std::size_t channel, const ExchangeMessage& message) {
  WorkerExchange& own = share();
  // It cannot be turned away, so only a limit that pulling would not cure counts.
  has_room();
  is_working_ = true;
  own.receive(channel, message);
  is_working_ = false;
  gauge_.count(message.size, message.bytes_held());
}

void Pipeline::reach(std::span<const Progress> channels) {
  share().reach(channels);
  perform({Call::Kind::tick}, nullptr);
}

}  // namespace hw::engine

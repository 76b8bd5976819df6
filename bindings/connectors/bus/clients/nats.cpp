// The NATS JetStream module.

#include "bindings/connectors/bus/clients/nats_connection.hpp"

namespace hw::connectors {
namespace {

class NatsClient final : public ClientBase {
 public:
  using ClientBase::ClientBase;

  std::vector<std::unique_ptr<Consumer>> consume(const Reading& reading) override {
    std::vector<std::unique_ptr<Consumer>> consumers;
    consumers.push_back(consume_nats(address_, host_, reading));
    return consumers;
  }

  std::unique_ptr<Producer> produce(Content /*content*/) override {
    return produce_nats(address_, host_);
  }

  std::optional<Message> last() override {
    Link link(address_, host_);
    const NatsMessage last = link.persist([&] {
      NatsConnection connection(link);
      return connection.find_stream() ? connection.last() : nullptr;
    });
    if (!last) return std::nullopt;
    return Message{.bytes = std::string(bytes_of(last.get())),
                   .mark = std::string(header_of(last.get(), kNatsMark)),
                   .number = natsMsg_GetSequence(last.get())};
  }
};

}  // namespace
}  // namespace hw::connectors

hw::connectors::Client* headwater_bus_client_3(const hw::connectors::BusAddress& address,
                                               const hw::connectors::Host& host) {
  return new hw::connectors::NatsClient(address, host);
}

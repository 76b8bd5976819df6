#include <fmt/core.h>

#include <utility>

#include "bindings/connectors/bus/bus_input.hpp"
#include "bindings/connectors/transport/transport.hpp"

namespace hw::connectors {
namespace {

class BusTransport final : public Transport {
 public:
  // It takes every URL, so that an unknown scheme is answered with the list of buses.
  bool handles(std::string_view location) const override {
    return location.find("://") != std::string_view::npos;
  }
  bool is_endless() const override { return true; }

  bool is_partitioned(const std::string& url, const InputOptions& options) const override {
    return bus_address(url, Direction::in, options.bus_config).bus == "kafka";
  }

  // Connects, and waits until the topic exists.
  std::vector<std::unique_ptr<Input>> open(const std::string& url, const Table& table,
                                           const InputOptions& options) const override {
    const BusAddress address = bus_address(url, Direction::in, options.bus_config);
    auto consumers = load_client(address)->consume({Content::rows, options.stop_at_end});
    std::vector<std::unique_ptr<Input>> inputs;
    for (auto& consumer : consumers) {
      std::string name = address.url;
      if (consumers.size() > 1) name += fmt::format(", partition {}", inputs.size());
      inputs.push_back(std::make_unique<BusInput>(std::move(consumer), table, address, name));
    }
    return inputs;
  }
};

}  // namespace

const Transport& bus_transport() {
  static const BusTransport kTransport;
  return kTransport;
}

}  // namespace hw::connectors

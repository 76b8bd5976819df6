#include <utility>

#include "bindings/connectors/bus/bus_input.hpp"
#include "bindings/connectors/bus/latest_values.hpp"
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
    const auto source = std::make_shared<BusSource>(BusSource{
        table, bus_address(url, Direction::in, options.bus_config), options.topic.stop_time});
    if (const std::string& registry = options.topic.schema_registry; !registry.empty()) {
      source->registry = load_schema_registry(registry_address(registry, options.bus_config));
    }
    const bool is_lookup = table.is_lookup();
    const bool wants_headers = MessageFields(table, source->address).wants_headers() || is_lookup;
    auto consumers = load_client(source->address)
                         ->consume({Content::rows, options.topic, is_lookup, wants_headers});
    std::vector<std::unique_ptr<Input>> inputs;
    for (auto& consumer : consumers) {
      if (is_lookup && consumer->is_compacted()) consumer = latest_values(std::move(consumer));
      inputs.push_back(
          std::make_unique<BusInput>(std::move(consumer), source, consumers.size() > 1));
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

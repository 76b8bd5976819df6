#include "bindings/cli/run/bus_outputs.hpp"

#include <utility>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/base/json_objects.hpp"
#include "bindings/connectors/base/text.hpp"

namespace hw::cli {

void BusOutputs::open(const std::vector<BusRoute>& routes, const std::string& config) {
  for (const BusRoute& route : routes) {
    routes_.push_back({route.view, bus_address(route.url, Direction::out, config)});
  }
  for (Route& route : routes_) route.producer = load_client(route.address)->produce(Content::rows);
}

void BusOutputs::send(headwater::Results results) {
  for (Route& route : routes_) {
    if (route.has_failed || (!route.view.empty() && route.view != results.view().name())) continue;
    route.has_failed = true;  // unless the loop ends without an exception
    std::size_t row = 0;
    json_object_printer([&](std::string object) {
      Message message{.bytes = std::move(object)};
      append_printable(message.mark, headwater::to_string(results.id(row++)));
      route.producer->send(std::move(message));
    }).print(results);
    route.has_failed = false;
  }
}

void BusOutputs::flush() {
  for (const Route& route : routes_) route.producer->flush();
}

}  // namespace hw::cli

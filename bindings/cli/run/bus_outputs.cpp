#include "bindings/cli/run/bus_outputs.hpp"

#include <utility>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/base/json_objects.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"

namespace hw::cli {
namespace {

std::string output_named(const headwater::Pipeline& pipeline, std::string_view name) {
  std::string similar, names;
  for (const headwater::Stream stream : pipeline.streams()) {
    if (stream->kind != HEADWATER_OUTPUT) continue;
    if (stream.name() == name) return std::string(name);
    if (equal_ignoring_case(stream.name(), name)) similar = stream.name();
    names.append(names.empty() ? "" : ", ").append(stream.name());
  }
  if (similar.empty()) refuse("--output {}: the outputs are {}", name, names);
  return similar;
}

}  // namespace

void BusOutputs::open(const headwater::Pipeline& pipeline, const std::vector<std::string>& flags,
                      const std::string& config) {
  for (std::string_view url : flags) {
    std::string view;
    if (const std::size_t equals = url.find('='); equals < url.find("://")) {
      view = output_named(pipeline, url.substr(0, equals));
      url.remove_prefix(equals + 1);
    }
    routes_.push_back({view, bus_address(url, Direction::out, config)});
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

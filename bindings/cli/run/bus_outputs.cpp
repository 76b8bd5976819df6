#include "bindings/cli/run/bus_outputs.hpp"

#include <utility>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/print/json.hpp"
#include "bindings/cli/print/values.hpp"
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
  values_.resize(results->batch.column_count);
  for (Route& route : routes_) {
    if (route.has_failed || (!route.view.empty() && route.view != results.view().name())) continue;
    route.has_failed = true;  // unless the loop ends without an exception
    for (std::size_t row = 0; row < results.size(); ++row) {
      for (std::size_t column = 0; column < values_.size(); ++column) {
        values_[column] = *results.at(row, column);
      }
      Message message;
      append_json_row(message.bytes, {results.id(row), results->times[row], values_.data()});
      append_printable(message.mark, results.view().name());
      append_id_suffix(message.mark, results.id(row));
      route.producer->send(std::move(message));
    }
    route.has_failed = false;
  }
}

void BusOutputs::flush() {
  for (const Route& route : routes_) route.producer->flush();
}

}  // namespace hw::cli

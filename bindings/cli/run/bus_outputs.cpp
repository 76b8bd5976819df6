#include "bindings/cli/run/bus_outputs.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/base/console_link.hpp"
#include "bindings/cli/base/json_objects.hpp"
#include "bindings/connectors/base/text.hpp"

namespace hw::cli {
namespace {

// Text and bytes as they are, and the rest as JSON spells it. Empty for NULL.
std::string key_of(const headwater_value& value) {
  std::array<char, kLongestScalar> digits{};
  switch (value.type) {
    case HEADWATER_TEXT:
    case HEADWATER_BYTEA:
    case HEADWATER_DECIMAL:
      return std::string(headwater::view(value.text));
    case HEADWATER_BOOLEAN:
      return value.integer != 0 ? "true" : "false";
    case HEADWATER_DOUBLE:
      return {digits.data(), write_real(digits.data(), value.real)};
    case HEADWATER_TIMESTAMP:
      return format_time(value.integer);
    case HEADWATER_NULL:
      return {};
    default:
      return std::to_string(value.integer);
  }
}

}  // namespace

void BusOutputs::open(const std::vector<BusRoute>& routes, const std::string& config) {
  for (const BusRoute& route : routes) {
    routes_.push_back({route, bus_address(route.url, Direction::out, config)});
  }
  for (Route& route : routes_) route.producer = load_client(route.address)->produce(Content::rows);
}

void BusOutputs::send(headwater::Results results) {
  for (Route& route : routes_) {
    const std::string_view view = results.view().name();
    if (route.has_failed || (!route.chosen.view.empty() && route.chosen.view != view)) continue;
    const auto key = route.chosen.key_columns.find(view);
    route.has_failed = true;  // unless the loop ends without an exception
    std::size_t row = 0;
    json_object_printer([&](std::string object) {
      object.pop_back();
      const std::string id = headwater::to_string(results.id(row));
      Message message{.bytes = fmt::format(R"({},"run":"{}"{}}})", object, run_,
                                           link_member(console_url_, run_, id)),
                      .run = run_};
      if (key != route.chosen.key_columns.end())
        message.key = key_of(*results.at(row, key->second));
      append_printable(message.mark, id);
      ++row;
      route.producer->send(std::move(message));
    }).print(results);
    route.has_failed = false;
  }
}

void BusOutputs::flush() {
  for (const Route& route : routes_) route.producer->flush();
}

}  // namespace hw::cli

#pragma once

#include <headwater/pipeline.hpp>
#include <memory>
#include <string>
#include <vector>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/run/output_routes.hpp"
#include "bindings/connectors/bus/client.hpp"

namespace hw::cli {

// Sends the results of chosen views to buses, as one JSON message each.
class BusOutputs {
 public:
  // All are checked before any is connected.
  void open(const std::vector<BusRoute>& routes, const std::string& config);

  // For every message to carry, as ids repeat from run to run. `console_url` may be empty.
  void name_run(std::string run, std::string console_url) {
    run_ = std::move(run);
    console_url_ = std::move(console_url);
  }

  bool empty() const { return routes_.empty(); }
  void send(headwater::Results results);
  // Returns when the buses have everything.
  void flush();

 private:
  struct Route {
    BusRoute chosen;
    BusAddress address;
    std::unique_ptr<Producer> producer;
    bool has_failed = false;  // later results are not sent, so that the topic has no hole
  };

  std::vector<Route> routes_;
  std::string run_;
  std::string console_url_;
};

}  // namespace hw::cli

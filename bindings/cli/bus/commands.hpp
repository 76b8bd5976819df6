// The subcommands that carry a feed over a bus.

#pragma once

#include <string>

#include "bindings/cli/commands/commands.hpp"

namespace hw::cli {

struct BridgeArguments {
  std::string address;
  std::string url;
  std::string format = "frames";
  std::string snapshot_every = "1 minute";
  SubscriberFlags subscriber;
  std::string bus_config;
};
int bridge(const BridgeArguments& arguments);

int tail_bus(const TailArguments& arguments);

}  // namespace hw::cli

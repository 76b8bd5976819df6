#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bindings/cli/base/feed_flags.hpp"
#include "bindings/cli/base/printer.hpp"
#include "bindings/cli/inputs/partitions.hpp"
#include "bindings/cli/restart/checkpoints.hpp"

namespace hw::cli {

// The flags of `headwater run`.
struct RunArguments {
  std::string query;
  std::string dialect = "headwater";
  InputFlags inputs;
  std::string provenance;
  std::string print = "results";
  PrintOptions printing;
  std::string view;
  std::vector<std::string> outputs;      // [VIEW=]FILE or [VIEW=]URL
  std::vector<std::string> output_keys;  // [VIEW=]COLUMN
  std::string console_url;
  std::string rejects;
  std::uint64_t memory_limit = 0;
  bool stats = false;
  std::string stats_every = "off";
  std::string metrics;  // HOST:PORT
  OutletFlags outlets;
  RestartFlags restart;
};

}  // namespace hw::cli

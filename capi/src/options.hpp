#pragma once

#include <headwater.h>

#include <optional>

#include "runtime/base/options.hpp"
#include "runtime/expr/function.hpp"
#include "runtime/operators/worker_topology.hpp"

struct headwater_options {
  hw::Options settings;
  hw::UserFunctions functions;
  std::optional<hw::WorkerTopology> topology;
};

namespace hw::capi {

// NULL means the defaults.
const Options& settings_of(const headwater_options* options);

}  // namespace hw::capi

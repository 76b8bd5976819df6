#pragma once

#include <headwater.h>

#include <optional>

#include "runtime/base/options.hpp"
#include "runtime/expr/function.hpp"
#include "runtime/operators/worker_topology.hpp"
#include "runtime/syntax/dialect.hpp"

struct headwater_options {
  hw::Options settings;
  hw::UserFunctions functions;
  std::optional<hw::WorkerTopology> topology;
};

namespace hw::capi {

// NULL means the defaults.
const Options& settings_of(const headwater_options* options);
inline UserFunctions functions_of(const headwater_options* options) {
  return options != nullptr ? options->functions : UserFunctions();
}

sql::Dialect dialect_of(const headwater_options* options, sql::Dialect otherwise);
inline std::string_view name_of(sql::Dialect dialect) {
  return dialect == sql::Dialect::flink ? "flink" : "headwater";
}

}  // namespace hw::capi

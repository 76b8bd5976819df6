#pragma once

#include <string>

#include "bindings/cli/metrics/sample.hpp"

namespace hw::cli {

// A sample in Prometheus's text format, version 0.0.4.
std::string exposition_of(const Sample& sample, bool is_healthy);

}  // namespace hw::cli

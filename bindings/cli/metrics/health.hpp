#pragma once

#include <string>

#include "bindings/cli/metrics/sample.hpp"

namespace hw::cli {

struct Health {
  bool is_healthy;
  std::string reason;
};

// There is no sample until the inputs and outputs are open.
Health health_of(const std::optional<Sample>& sample, Sample::Clock::time_point now);

}  // namespace hw::cli

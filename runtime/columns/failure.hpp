#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace hw {

// A row of a batch that cannot be used, and why: it is malformed, or an expression overflows on it.
struct Failure {
  std::uint32_t row;
  std::string message;
};
using Failures = std::vector<Failure>;

}  // namespace hw

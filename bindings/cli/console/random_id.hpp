#pragma once

#include <fmt/core.h>

#include <random>
#include <string>

namespace hw::cli {

// 32 hexadecimal digits that cannot be guessed.
inline std::string random_id() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

}  // namespace hw::cli

#pragma once

#include <cstdint>
#include <string>

#include "bindings/cli/base/file.hpp"

namespace hw::cli {

// Tells whether a regular file still starts with what it held. A large one is only sampled, as
// hashing it would slow a run by a tenth.
struct Fingerprint {
  static Fingerprint of(const File& file);
  // How the file differs other than by having grown; empty if it does not.
  std::string difference(const File& file) const;

  std::uint64_t size = 0;
  std::int64_t modified = 0;  // nanoseconds
  std::uint64_t hash = 0;
};

}  // namespace hw::cli

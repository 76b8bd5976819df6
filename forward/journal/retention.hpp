#pragma once

#include <cstdint>
#include <string>

#include "forward/journal/directory.hpp"

// What the holder of a journal's lock does to segments that it is not writing.
namespace hw {

// Cuts off what follows the last sound record. Returns what it found, or nothing if all was well.
std::string repair_journal(const std::string& directory);

struct Retention {
  std::uint64_t bytes = 0;  // 0 for no limit
  Duration age = 0;
};

// Deletes the oldest segments until the rest are within the limits. It spares the newest, and those
// with frames of its run from `needed` on.
void apply_retention(const std::string& directory, const Retention& limits, std::uint64_t needed);

}  // namespace hw

#pragma once

#include <chrono>
#include <deque>

#include "bindings/cli/inputs/partition.hpp"

namespace hw::cli {

// Draws how much of the files has been read, once that has taken long enough to wonder.
void show_progress(const std::deque<Partition>& partitions, std::chrono::duration<double> elapsed);

}  // namespace hw::cli

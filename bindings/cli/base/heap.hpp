#pragma once

namespace hw::cli {

// Sets malloc up for state that comes and goes with each window. Call it first in main().
void tune_heap();

}  // namespace hw::cli

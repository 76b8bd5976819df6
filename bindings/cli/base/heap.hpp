#pragma once

namespace hw::cli {

// Sets malloc up for state that comes and goes with each window. The process then keeps more than
// it holds, so a run with a memory limit does without.
void tune_heap();

}  // namespace hw::cli

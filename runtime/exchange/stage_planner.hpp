#pragma once

#include "runtime/plan/plan.hpp"

namespace hw::plan {

// Puts an Exchange before each node whose rows are not yet on the workers that need them: where
// the key changes, where a lookup table is joined, and before an output.
Plan cut_into_stages(Plan whole);

}  // namespace hw::plan

#pragma once

#include "runtime/plan/plan.hpp"

namespace hw::plan {

// Prepares a plan for a cluster. Puts an Exchange before each node whose input is not yet on the
// workers that need it: where the key changes, where a lookup table is joined, and before an
// output.
Plan cut_into_stages(Plan whole);

}  // namespace hw::plan

#pragma once

#include <headwater.h>

#include "runtime/base/options.hpp"
#include "runtime/expr/function.hpp"

struct headwater_options {
  hw::Options settings;
  hw::UserFunctions functions;
};

namespace hw::capi {

// NULL means the defaults.
const Options& settings_of(const headwater_options* options);

}  // namespace hw::capi

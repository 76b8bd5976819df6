#pragma once

#include "capi/src/guard.hpp"

namespace hw::capi {

// What a call that needs SQL gives in a build without it. It clears the out-parameters that were
// given.
template <class... Outs>
headwater_error* unsupported(Outs*... outs) {
  ((outs != nullptr ? void(*outs = {}) : void()), ...);
  return guard([] { fail(Code::unsupported, "this build of Headwater has no SQL"); });
}

}  // namespace hw::capi

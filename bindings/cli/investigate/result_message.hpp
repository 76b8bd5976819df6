#pragma once

#include "bindings/cli/investigate/commands.hpp"

namespace hw::cli {

// An id may be given as the JSON message in which --output sent the result. Returns the inquiry
// with plain ids, and with the run that such messages name.
Inquiry with_plain_ids(Inquiry inquiry);

}  // namespace hw::cli

#pragma once

#include <string_view>

#include "forward/frames/frame.hpp"
#include "runtime/engine/stages/parcel.hpp"

namespace hw {

Words encode_parcel(const engine::Parcel& parcel);
// Checks each column by itself. Whether they fit together is for the engine to say.
engine::Parcel decode_parcel(std::string_view bytes);

}  // namespace hw

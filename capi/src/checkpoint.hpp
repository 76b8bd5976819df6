#pragma once

#include <headwater.h>

#include <utility>

#include "runtime/base/buffer.hpp"

namespace hw::capi {

// A pipeline's or a tracker's.
struct Checkpoint : headwater_checkpoint {
  explicit Checkpoint(Buffer<char> saved) : headwater_checkpoint(), buffer(std::move(saved)) {
    bytes = {buffer.data(), buffer.size()};
  }

  Buffer<char> buffer;
};

}  // namespace hw::capi

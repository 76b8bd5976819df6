#pragma once

#include <headwater.h>

#include <memory>

#include "runtime/provenance/model/resumable.hpp"

namespace hw::capi {

// Makes the caller the feed's one producer, or throws Code::out_of_order if it has had one. The
// listener keeps the feed's outlets alive. Outlets can be attached until it gets its first event.
std::shared_ptr<ResumableListener> claim_feed(headwater_feed& feed);

}  // namespace hw::capi

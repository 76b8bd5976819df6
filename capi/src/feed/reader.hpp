#pragma once

#include <headwater.h>

#include <functional>

#include "forward/live/follower.hpp"

namespace hw::capi {

// What headwater_reader_next does, without copying: waits for a frame, and gives its events to
// `take` until that returns false. The follower has the rows that each event names.
void read_events(headwater_reader* reader, std::int64_t timeout,
                 const std::function<bool(const Event&, Follower&)>& take);

}  // namespace hw::capi

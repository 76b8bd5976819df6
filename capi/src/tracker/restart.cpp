// Saving a tracker, and going on after a restart.

#include "capi/src/checkpoint.hpp"
#include "capi/src/tracker/tracker.hpp"

using namespace hw;
using namespace hw::capi;

headwater_error* headwater_tracker_save(headwater_tracker* tracker, const headwater_handle* handles,
                                        size_t count, headwater_text positions,
                                        headwater_checkpoint** checkpoint) {
  return guard([&] {
    auto& made = out(checkpoint, "checkpoint");
    made = new Checkpoint(tracker_of(tracker).save(array_of(handles, count, "handles"),
                                                   bytes_of(positions, "positions")));
  });
}

headwater_error* headwater_tracker_restore(headwater_tracker* tracker, headwater_text checkpoint,
                                           const headwater_handle** handles, size_t* count,
                                           headwater_text* positions) {
  return guard([&] {
    auto& first = out(handles, "handles");
    auto& size = out(count, "count");
    auto& saved = out(positions, "positions");
    tracker::OwnedHandles restored;
    tracker->positions = tracker_of(tracker).restore(bytes_of(checkpoint, "checkpoint"), restored);
    tracker->restored.swap(restored);
    restored.clear();  // an earlier restore's, which are the caller's
    first = tracker->restored.data();
    size = tracker->restored.size();
    saved = to_c(tracker->positions);
  });
}

headwater_error* headwater_tracker_missing(headwater_tracker* tracker, headwater_source source,
                                           int64_t from, int64_t to) {
  return guard([&] {
    tracker::Tracker& core = tracker_of(tracker);
    if (from != kNoTime) tracker::check_time(from, "from");
    if (to != kNoTime) tracker::check_time(to, "to");
    core.events().send_missing(core.streams().find(source), from, to);
  });
}

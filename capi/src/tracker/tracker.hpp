#pragma once

#include <headwater.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <span>

#include "capi/src/guard.hpp"
#include "capi/src/rows.hpp"
#include "runtime/provenance/tracker/tracker.hpp"

struct headwater_tracker {
  ~headwater_tracker() {
    if (core) core->close();
  }

  std::shared_ptr<hw::tracker::Tracker> core;
  std::mutex catalog_mutex;
  hw::capi::StreamCatalog catalog;  // what explanations share

  // What a restore lends. The handles themselves are the caller's.
  std::vector<headwater_handle> restored;
  std::string positions;
};

namespace hw::capi {

inline tracker::Tracker& tracker_of(headwater_tracker* tracker) {
  return *required(tracker, "tracker").core;
}

// As `out`, for an array of handles.
inline std::span<headwater_handle> out_handles(headwater_handle* handles, std::size_t count) {
  const std::span made = array_of(handles, count, "handles");
  std::ranges::fill(made, 0);
  return made;
}

}  // namespace hw::capi

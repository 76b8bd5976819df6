// Counting handles, and keeping them in groups.

#include <array>
#include <vector>

#include "capi/src/tracker/tracker.hpp"

using namespace hw;
using namespace hw::capi;

struct headwater_group : tracker::HandleGroup {};

void headwater_handle_retain(headwater_handle handle) { tracker::retain(handle); }

void headwater_handle_retain_batch(const headwater_handle* handles, size_t count) {
  if (handles != nullptr) std::for_each_n(handles, count, tracker::retain);
}

void headwater_handle_release(headwater_handle handle) {
  if (handle != 0) tracker::release({&handle, 1});
}

void headwater_handle_release_batch(const headwater_handle* handles, size_t count) {
  if (handles != nullptr) tracker::release({handles, count});
}

headwater_error* headwater_group_new(headwater_group** group) {
  return guard([&] {
    auto& made = out(group, "group");
    made = new headwater_group;
  });
}

void headwater_group_free(headwater_group* group) { delete group; }

headwater_error* headwater_group_collect(headwater_group* group, headwater_handle handle) {
  headwater_error* error = guard([&] { required(group, "group").collect(handle); });
  if (error != nullptr) headwater_handle_release(handle);
  return error;
}

headwater_error* headwater_group_collect_batch(headwater_group* const* groups,
                                               const headwater_handle* handles, size_t count) {
  std::size_t taken = 0;
  headwater_error* error = guard([&] {
    array_of(handles, count, "handles");
    for (headwater_group* group : array_of(groups, count, "groups")) {
      required(group, "a group").collect(handles[taken]);
      ++taken;
    }
  });
  if (error == nullptr) return nullptr;
  while (taken-- > 0) groups[taken]->undo_collect(handles[taken]);
  headwater_handle_release_batch(handles, count);
  return error;
}

headwater_error* headwater_group_merge(headwater_group* group, headwater_group* other) {
  return guard([&] { required(group, "group").merge(required(other, "other")); });
}

headwater_error* headwater_tracker_seal(headwater_tracker* tracker, headwater_group* group,
                                        headwater_handle* handle) {
  return guard([&] {
    auto& made = out(handle, "handle");
    tracker_of(tracker).seal(std::array<tracker::HandleGroup*, 1>{&required(group, "group")},
                             {&made, 1});
  });
}

headwater_error* headwater_tracker_seal_batch(headwater_tracker* tracker,
                                              headwater_group* const* groups, size_t count,
                                              headwater_handle* handles) {
  return guard([&] {
    const std::span made = out_handles(handles, count);
    std::vector<tracker::HandleGroup*> checked;
    checked.reserve(count);
    for (headwater_group* group : array_of(groups, count, "groups")) {
      checked.push_back(&required(group, "a group"));
    }
    tracker_of(tracker).seal(checked, made);
  });
}

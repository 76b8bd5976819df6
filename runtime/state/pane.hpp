#pragma once

#include "runtime/state/groups.hpp"
#include "runtime/state/key_table.hpp"

namespace hw::engine {

// The rows of a span of time in which no window starts or ends. Overlapping windows share it, so
// a row is aggregated and recorded once however many of them it lies in.
struct Pane {
  Pane(KeyTable empty_keys, Groups empty_groups)
      : keys(std::move(empty_keys)), groups(std::move(empty_groups)) {}

  void clear() {
    keys.clear();
    groups.clear();
    bundles.clear();
  }

  std::size_t bytes_held() const {
    return sizeof(Pane) + keys.bytes_held() + groups.bytes_held() + bundles.bytes_held() +
           (members ? members->bytes_held() : 0);
  }

  void save(Saver& saver) const {
    keys.save(saver);
    Buffer<Ref> rows;
    if (members) append_refs(rows, members->rows());
    saver.members(rows, members ? members->groups() : Selection());
    groups.save(saver);
    saver(bundles.size());
    saver.refs(bundles);
  }

  void load(Loader& loader) {
    keys.load(loader);
    Loader::expect(keys.size() > 0);
    Buffer<Ref> rows;
    const Selection their_groups = loader.members(keys.size(), rows);
    Buffer<RefRun> runs;
    for_each_run(rows, [&](RefRun run) { runs.push_back(run); });
    if (members) members->add(runs, their_groups, keys.size());
    groups.load(loader, keys.size());
    loader.held_refs(loader.count(keys.size()), bundles, true);
  }

  Time start = 0;
  Time end = 0;
  std::int64_t first_window = 0;
  std::int64_t last_window = 0;
  KeyTable keys;
  Groups groups;                        // numbered as the keys are
  std::unique_ptr<Membership> members;  // none with provenance off, or if it merges other panes
  Buffer<Ref> bundles;  // by group: a link to its members, once a window's row has needed one
};

}  // namespace hw::engine

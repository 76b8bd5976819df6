#pragma once

#include "runtime/state/keyed_timers.hpp"

namespace hw::engine {

// The last few rows of each key: what `lag` looks back to, and the versions of an ASOF join. The
// holds of the rows that it lets go are appended to `retired`, for the caller to release.
class RecentRows {
 public:
  struct Row {
    std::uint32_t place = 0;  // in `cells`, whose row 0 is all NULL
    Ref ref = kNoRef;
  };

  // It keeps `depth` rows for a key, until `lifetime` has passed without one.
  RecentRows(KeyedTimers keys, std::span<const Type> types, std::uint32_t depth,
             std::optional<Duration> lifetime, Buffer<Ref>& retired);

  const KeyedTimers& keys() const { return keys_; }
  Views cells() const { return cells_.views(); }
  std::size_t bytes_held() const;

  // Copies the `values` of some rows, and finds the ids of their keys in `columns`. Returns the
  // place of the first; the others follow it.
  std::uint32_t store(Views columns, Views values, Selection rows, Buffer<std::uint32_t>& ids);

  // The oldest row of a key that has `depth` of them at the time `now`, or else Row().
  Row oldest(std::uint32_t id, Time now) {
    forget_if_stale(id, now);
    const Key& key = states_[id];
    return key.count == depth_ ? Row{key.first, refs_[key.first]} : Row();
  }
  // Takes over the row's hold.
  void push(std::uint32_t id, Row row, Time now);
  // Ends a key's silence without giving it a row.
  void touch(std::uint32_t id, Time now) { states_[id].time = now; }

  // No row before `frontier` is still to come. At kEndOfTime it forgets all.
  void expire(Time frontier);
  // Frees the rows and keys that have gone if they are many, which changes all places and ids.
  void tidy();

  void list_holds(Buffer<Ref>& into) const;
  void save(Saver& saver);
  void load(Loader& loader);

 private:
  struct Key {
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    std::uint32_t count = 0;
    Time time = 0;
  };

  void forget_if_stale(std::uint32_t id, Time now) {
    if (lifetime_ && states_[id].time + *lifetime_ <= now) forget(id);
  }
  void forget(std::uint32_t id);
  void drop_first(Key& key);
  Buffer<std::uint32_t> live_places() const;
  void link_in_order();
  void compact(bool with_keys);

  KeyedTimers keys_;
  const std::uint32_t depth_;
  const std::optional<Duration> lifetime_;
  Buffer<Ref>& retired_;
  Buffer<Key> states_;
  Columns cells_;
  Buffer<std::uint32_t> next_;  // by place: the next row of its key
  Buffer<Ref> refs_;            // by place
  std::size_t live_ = 0;
};

}  // namespace hw::engine

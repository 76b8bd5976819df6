#pragma once

#include <optional>

#include "runtime/state/key_table.hpp"

namespace hw::engine {

// The keys for which an operator has state, each with a timer. The operator keeps the state itself,
// in a list by the key's id. A key is OPEN while it has any; the others are forgotten in bulk.
class KeyedTimers {
 public:
  struct Timer {
    auto operator<=>(const Timer&) const = default;

    Time time;
    std::uint64_t serial;  // of its key, which orders timers whatever the ids are
    std::uint32_t id;
  };

  KeyedTimers(std::span<const Type> types, std::span<const std::size_t> key_columns);

  // Of all ids, open or not.
  std::size_t size() const { return table_.size(); }
  std::size_t bytes_held() const;

  // Each replaces `ids` with the id of each row's key. `find` gives KeyTable::kAbsent for a new
  // key.
  void intern(Views columns, Selection rows, Buffer<std::uint32_t>& ids);
  void find(Views keys, Selection rows, Buffer<std::uint32_t>& ids) const {
    table_.find(keys, rows, ids);
  }

  bool is_open(std::uint32_t id) const { return keys_[id].serial != 0; }
  void open(std::uint32_t id) {
    if (is_open(id)) return;
    keys_[id].serial = ++last_serial_;
    ++open_count_;
  }
  void close(std::uint32_t id);
  // In the order that they were opened.
  Buffer<std::uint32_t> open_ids() const;

  // Makes an open key's timer fire no later than `time`. It may fire sooner, and must then be set
  // again.
  void set_timer(std::uint32_t id, Time time) {
    if (time < keys_[id].timer) push_timer(id, time);
  }
  // The earliest timer that is due by `time`.
  std::optional<Timer> pop_timer(Time time);

  bool is_worth_compacting() const;
  // Keeps the open keys, and returns the id that each had before.
  Buffer<std::uint32_t> compact();

  // After `compact`. A loaded key is open, and has no timer.
  void save(Saver& saver) const { table_.save(saver); }
  void load(Loader& loader);

 private:
  struct Key {
    std::uint64_t serial = 0;  // 0 unless it is open
    Time timer = kEndOfTime;
  };

  void push_timer(std::uint32_t id, Time time);

  std::span<const std::size_t> key_columns_;
  std::vector<Type> key_types_;
  KeyTable table_;
  Buffer<Key> keys_;
  Buffer<Timer> timers_;  // a heap; one that its key no longer has is skipped
  std::uint64_t last_serial_ = 0;
  std::size_t open_count_ = 0;
  std::vector<ColumnView> views_;
};

// For a list of states that own memory, what `keep` does for a Buffer.
template <class State>
void keep(std::vector<State>& states, Selection ids) {
  std::vector<State> kept;
  kept.reserve(ids.size());
  for (const std::uint32_t id : ids) kept.push_back(std::move(states[id]));
  states = std::move(kept);
}

}  // namespace hw::engine

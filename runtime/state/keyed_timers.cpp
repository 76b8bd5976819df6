#include "runtime/state/keyed_timers.hpp"

#include "runtime/state/held_rows.hpp"

namespace hw::engine {

KeyedTimers::KeyedTimers(std::span<const Type> types, std::span<const std::size_t> key_columns)
    : key_columns_(key_columns), key_types_(types_at(types, key_columns)), table_(key_types_) {}

std::size_t KeyedTimers::bytes_held() const {
  return table_.bytes_held() + keys_.bytes_held() + timers_.bytes_held();
}

void KeyedTimers::intern(Views columns, Selection rows, Buffer<std::uint32_t>& ids) {
  pick(columns, key_columns_, views_);
  table_.intern(views_, rows, ids);
  keys_.resize(size(), {});
}

void KeyedTimers::close(std::uint32_t id) {
  if (is_open(id)) --open_count_;
  keys_[id] = {};
}

Buffer<std::uint32_t> KeyedTimers::open_ids() const {
  Buffer<std::uint32_t> ids;
  for (std::uint32_t id = 0; id < size(); ++id) {
    if (is_open(id)) ids.push_back(id);
  }
  std::ranges::sort(ids, {}, [&](std::uint32_t id) { return keys_[id].serial; });
  return ids;
}

void KeyedTimers::push_timer(std::uint32_t id, Time time) {
  keys_[id].timer = time;
  timers_.push_back({time, keys_[id].serial, id});
  std::push_heap(timers_.begin(), timers_.end(), std::greater());
}

std::optional<KeyedTimers::Timer> KeyedTimers::pop_timer(Time time) {
  while (!timers_.empty() && timers_[0].time <= time) {
    const Timer timer = timers_[0];
    std::pop_heap(timers_.begin(), timers_.end(), std::greater());
    timers_.pop_back();
    Key& key = keys_[timer.id];
    if (key.serial != timer.serial || key.timer != timer.time) continue;
    key.timer = kEndOfTime;
    return timer;
  }
  return std::nullopt;
}

bool KeyedTimers::is_worth_compacting() const {
  // Keys mostly come again, so a few closed ones are left in the table.
  constexpr std::size_t kSpareKeys = 4096;
  const std::size_t unused = std::max(size(), timers_.size()) - open_count_;
  return worth_compacting(unused, open_count_, bytes_held()) &&
         (unused > kSpareKeys || table_.bytes_held() > kSpareKeys * 64);
}

Buffer<std::uint32_t> KeyedTimers::compact() {
  Buffer<std::uint32_t> kept = open_ids();
  KeyTable table(key_types_);
  Buffer<std::uint32_t> ids;
  if (!kept.empty()) table.intern(table_.keys(), kept, ids);
  table_ = std::move(table);
  keep(keys_, kept);
  timers_ = {};
  for (const std::uint32_t id : ids) set_timer(id, std::exchange(keys_[id].timer, kEndOfTime));
  return kept;
}

void KeyedTimers::load(Loader& loader) {
  table_.load(loader);
  keys_.resize(size(), {});
  for (std::uint32_t id = 0; id < size(); ++id) open(id);
}

}  // namespace hw::engine

#include "runtime/state/recent_rows.hpp"

#include "runtime/state/held_rows.hpp"

namespace hw::engine {

RecentRows::RecentRows(KeyedTimers keys, std::span<const Type> types, std::uint32_t depth,
                       std::optional<Duration> lifetime, Buffer<Ref>& retired)
    : keys_(std::move(keys)), depth_(depth), lifetime_(lifetime), retired_(retired), cells_(types) {
  cells_.append_nulls(1);
  next_.push_back(0);
  refs_.push_back(kNoRef);
}

std::size_t RecentRows::bytes_held() const {
  return keys_.bytes_held() + states_.bytes_held() + cells_.bytes_held() + next_.bytes_held() +
         refs_.bytes_held();
}

std::uint32_t RecentRows::store(Views columns, Views values, Selection rows,
                                Buffer<std::uint32_t>& ids) {
  keys_.intern(columns, rows, ids);
  states_.resize(keys_.size(), {});
  cells_.append(values, rows);
  const auto first = static_cast<std::uint32_t>(next_.size());
  next_.resize(first + rows.size(), 0);
  refs_.resize(first + rows.size(), kNoRef);
  return first;
}

void RecentRows::push(std::uint32_t id, Row row, Time now) {
  Key& key = states_[id];
  if (key.count == depth_) drop_first(key);
  (key.count++ == 0 ? key.first : next_[key.last]) = row.place;
  key.last = row.place;
  key.time = now;
  refs_[row.place] = row.ref;
  ++live_;
  keys_.open(id);
  if (lifetime_) keys_.set_timer(id, now + *lifetime_);
}

void RecentRows::drop_first(Key& key) {
  if (refs_[key.first] != kNoRef) retired_.push_back(refs_[key.first]);
  key.first = next_[key.first];
  --key.count;
  --live_;
}

void RecentRows::forget(std::uint32_t id) {
  while (states_[id].count > 0) drop_first(states_[id]);
  keys_.close(id);
}

void RecentRows::expire(Time frontier) {
  if (frontier == kEndOfTime) {
    for (std::uint32_t id = 0; id < keys_.size(); ++id) forget(id);
    return compact(true);
  }
  while (const auto timer = keys_.pop_timer(frontier)) {
    forget_if_stale(timer->id, frontier);
    if (keys_.is_open(timer->id)) keys_.set_timer(timer->id, states_[timer->id].time + *lifetime_);
  }
  tidy();
}

void RecentRows::tidy() {
  const bool with_keys = keys_.is_worth_compacting();
  // Compacting goes over the closed keys too.
  const std::size_t work = std::max(live_, states_.size());
  if (with_keys || worth_compacting(next_.size() - live_, work, cells_.bytes_held())) {
    compact(with_keys);
  }
}

// Key by key, and each key's oldest first.
Buffer<std::uint32_t> RecentRows::live_places() const {
  Buffer<std::uint32_t> places;
  for (const Key& key : states_) {
    for (std::uint32_t place = key.first, left = key.count; left > 0;
         place = next_[place], --left) {
      places.push_back(place);
    }
  }
  return places;
}

// For rows that lie in the order of `live_places`.
void RecentRows::link_in_order() {
  std::uint32_t place = 1;
  for (Key& key : states_) {
    key.first = std::exchange(place, place + key.count);
    key.last = place - 1;
  }
  live_ = place - 1;
  next_ = {};
  next_.resize(place);
  std::iota(next_.begin(), next_.end(), 1);
}

void RecentRows::compact(bool with_keys) {
  if (with_keys) keep(states_, keys_.compact());
  Buffer<std::uint32_t> kept;
  kept.push_back(0);
  kept.append(live_places());
  cells_.keep(kept);
  keep(refs_, kept);
  link_in_order();
}

void RecentRows::list_holds(Buffer<Ref>& into) const {
  for (const std::uint32_t place : live_places()) {
    if (refs_[place] != kNoRef) into.push_back(refs_[place]);
  }
}

void RecentRows::save(Saver& saver) {
  compact(true);
  keys_.save(saver);
  for (const Key& key : states_) {
    if (depth_ > 1) saver(key.count);
    if (lifetime_) saver(key.time);
  }
  Columns values(cells_.types());
  values.append(cells(), live_places());
  saver.columns(values.views(), live_);
  Buffer<Ref> refs;
  list_holds(refs);
  saver.refs(refs);
}

void RecentRows::load(Loader& loader) {
  keys_.load(loader);
  std::size_t rows = 0;
  for (std::uint32_t id = 0; id < keys_.size(); ++id) {
    Key key{.count = depth_ > 1 ? static_cast<std::uint32_t>(loader.count(depth_)) : 1};
    if (lifetime_) keys_.set_timer(id, (key.time = loader.row_time()) + *lifetime_);
    states_.push_back(key);
    rows += key.count;
  }
  const std::vector<ColumnView> values = loader.columns(cells_.types(), rows);
  cells_.append(values, all_rows(rows));
  loader.held_refs(rows, refs_);
  refs_.resize(1 + rows, kNoRef);
  link_in_order();
}

}  // namespace hw::engine

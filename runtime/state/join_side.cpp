#include "runtime/state/join_side.hpp"

namespace hw::engine {

JoinSide::JoinSide(std::span<const Type> types, std::span<const std::size_t> keys,
                   std::optional<std::size_t> time_column)
    : types_(types), key_indices_(keys), rows_(types, time_column) {
  clear_index();
}

std::size_t JoinSide::bytes_held() const {
  return rows_.bytes_held() + matched.bytes_held() + keys_->bytes_held() +
         lists_.capacity() * sizeof(TimeList) + list_bytes_;
}

void JoinSide::add(const Batch& batch) {
  rows_.add(batch);
  matched.resize(rows_.size(), 0);
}

// A key with a NULL is left out, so it matches nothing.
void JoinSide::index_new_rows() {
  pick(rows_.columns(), key_indices_, key_columns_);
  while (indexed_ < rows_.size()) {
    selected_.clear();
    for (; indexed_ < rows_.size() && selected_.size() < kBatchRows; ++indexed_) {
      const auto is_null = [&](const ColumnView& key) { return key.is_null(indexed_); };
      if (rows_.due(indexed_) <= passed_ || std::ranges::any_of(key_columns_, is_null)) continue;
      selected_.push_back(static_cast<std::uint32_t>(indexed_));
    }
    keys_->intern(key_columns_, selected_, ids_);
    lists_.resize(keys_->size());
    for (std::size_t i = 0; i < selected_.size(); ++i) {
      lists_[ids_[i]].insert({rows_.due(selected_[i]), selected_[i]}, list_bytes_);
    }
  }
}

void JoinSide::find_keys(const JoinSide& other, std::size_t first, Buffer<std::uint32_t>& ids) {
  index_new_rows();
  const std::size_t end = other.rows_.size();
  if (keys_->size() == 0) return ids.assign(end - first, KeyTable::kAbsent);
  pick(other.rows_.columns(), other.key_indices_, key_columns_);
  selected_.resize(end - first);
  std::iota(selected_.begin(), selected_.end(), first);
  keys_->find(key_columns_, selected_, ids);
}

void JoinSide::compact() {
  const std::size_t rows_before = rows_.size();
  Buffer<std::uint32_t> kept;
  if (!rows_.compact(kept)) return;
  if (!kept.empty()) move_to_front(matched.data(), kept);
  matched.resize(kept.size());
  if (std::exchange(indexed_, 0) == 0) return;
  // Keys mostly come again, so their lists stay unless they have come to outweigh the rows.
  if (keys_->size() > rows_before || list_bytes_ > 8 * rows_before * sizeof(TimeList::Entry)) {
    return clear_index();
  }
  for (TimeList& list : lists_) list.clear(list_bytes_);
}

void JoinSide::clear() {
  rows_.clear();
  matched = {};
  clear_index();
}

void JoinSide::save(Saver& saver) const {
  rows_.save(saver);
  Buffer<std::uint8_t> flags;
  append(flags, matched.data(), rows_.waiting());
  saver.array<std::uint8_t>(flags);
}

void JoinSide::load(Loader& loader) {
  rows_.load(loader);
  matched.append(loader.array<std::uint8_t>(rows_.size()));
}

void JoinSide::clear_index() {
  std::vector<Type> key_types;
  pick(types_, key_indices_, key_types);
  keys_.emplace(key_types);
  lists_ = std::vector<TimeList>();
  list_bytes_ = 0;
  indexed_ = 0;
}

}  // namespace hw::engine

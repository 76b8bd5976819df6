#include "runtime/state/join_side.hpp"

namespace hw::engine {
namespace {

using Entry = JoinSide::Entry;

const Entry* first_after(std::span<const Entry> entries, Time time) {
  return std::partition_point(entries.data(), entries.data() + entries.size(),
                              [&](const Entry& entry) { return entry.time <= time; });
}

}  // namespace

JoinSide::JoinSide(std::span<const Type> types, std::span<const std::size_t> keys,
                   std::optional<std::size_t> time_column)
    : types_(types), key_places_(keys), rows_(types, time_column) {
  clear_index();
}

std::size_t JoinSide::bytes_held() const {
  return rows_.bytes_held() + matched.bytes_held() + keys_->bytes_held() +
         entries_.capacity() * sizeof(Buffer<Entry>) + entry_bytes_;
}

std::vector<ColumnView> JoinSide::key_columns() const {
  std::vector<ColumnView> columns;
  pick(rows_.columns(), key_places_, columns);
  return columns;
}

void JoinSide::rows_with_keys(std::size_t first, Buffer<std::uint32_t>& into) const {
  const std::vector<ColumnView> keys = key_columns();
  into.clear();
  for (auto row = static_cast<std::uint32_t>(first); row < rows_.size(); ++row) {
    const auto is_null = [&](const ColumnView& key) { return key.is_null(row); };
    if (std::none_of(keys.begin(), keys.end(), is_null)) into.push_back(row);
  }
}

void JoinSide::add(const Batch& batch, Buffer<std::uint32_t>& added) {
  const std::size_t first = rows_.size();
  rows_.add(batch);
  matched.resize(rows_.size(), 0);
  rows_with_keys(first, added);
}

void JoinSide::index(Selection added) {
  Buffer<std::uint32_t> ids;
  keys_->intern(key_columns(), added, ids);
  entries_.resize(keys_->size());
  for (std::size_t i = 0; i < added.size(); ++i) {
    Buffer<Entry>& entries = entries_[ids[i]];
    const Entry entry{rows_.due(added[i]), added[i]};
    const bool is_latest = entries.empty() || entries.back().time <= entry.time;
    const std::size_t place =
        is_latest ? entries.size() : first_after(entries, entry.time) - entries.data();
    entry_bytes_ -= entries.bytes_held();
    entries.extend(1);
    entry_bytes_ += entries.bytes_held();
    std::move_backward(entries.begin() + place, entries.end() - 1, entries.end());
    entries[place] = entry;
  }
}

void JoinSide::find_keys(const JoinSide& other, Selection rows, Buffer<std::uint32_t>& ids) const {
  if (keys_->size() == 0) return ids.assign(rows.size(), KeyTable::kAbsent);
  keys_->find(other.key_columns(), rows, ids);
}

std::span<const Entry> JoinSide::between(std::uint32_t id, Time earliest, Time latest) const {
  if (id == KeyTable::kAbsent || earliest > latest) return {};
  return {first_after(entries_[id], earliest - 1), first_after(entries_[id], latest)};
}

void JoinSide::compact() {
  Buffer<std::uint32_t> kept;
  const std::size_t rows_before = rows_.size();
  if (!rows_.compact(kept)) return;
  keep(matched, kept);
  // Keys mostly come again, so their lists stay unless they have come to outweigh the rows.
  if (keys_->size() > rows_before || entry_bytes_ > 8 * rows_before * sizeof(Entry)) {
    clear_index();
  } else {
    for (Buffer<Entry>& entries : entries_) entries.clear();
  }
  rows_with_keys(0, kept);
  index(kept);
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
  Buffer<std::uint32_t> keyed;
  rows_with_keys(0, keyed);
  index(keyed);
}

void JoinSide::clear_index() {
  std::vector<Type> key_types;
  pick(types_, key_places_, key_types);
  keys_.emplace(key_types);
  entries_ = std::vector<Buffer<Entry>>();
  entry_bytes_ = 0;
}

}  // namespace hw::engine

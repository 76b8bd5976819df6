#include "runtime/state/key_table.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <bit>
#include "runtime/base/short_bytes.hpp"

namespace hw::engine {
namespace {

constexpr std::size_t kFewestSlots = 8;
constexpr std::uint64_t kNullWord = 0x6E756C6C'A5A5A5A5;

// One to one, and spreads counting numbers evenly over the top bits.
constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t word) {
  return (std::rotl(hash, 29) ^ word) * 0x9E3779B97F4A7C15;
}

std::uint64_t word_of(std::int64_t cell) { return cell; }
std::uint64_t word_of(std::uint8_t cell) { return cell; }
std::uint64_t word_of(std::string_view cell) { return XXH3_64bits(cell.data(), cell.size()); }
std::uint64_t word_of(double cell) {
  return std::rotl(std::bit_cast<std::uint64_t>(canonical(cell)), 32);
}

}  // namespace

KeyTable::KeyTable(std::span<const Type> types)
    : keys_(types),
      is_one_word_(types.size() == 1 && (types[0] == Type::bigint || types[0] == Type::timestamp)) {
  resize_slots(kFewestSlots);
}

std::size_t KeyTable::bytes_held() const {
  return keys_.bytes_held() + hashes_.bytes_held() + slots_.bytes_held();
}

void KeyTable::clear() {
  // Sized for as many keys as last time, so that one burst does not make every later use slow.
  const std::size_t slots = std::bit_ceil(std::max(kFewestSlots, 2 * size() + 1));
  keys_.clear();
  hashes_.clear();
  has_null_ = false;
  resize_slots(slots);
}

void KeyTable::save(Saver& saver) const {
  saver(size());
  saver.columns(keys(), size());
}

void KeyTable::load(Loader& loader) {
  const std::size_t count = loader.count(keys_.width() == 0 ? 1 : kAbsent);
  const std::vector<ColumnView> columns = loader.columns(keys_.types(), count);
  Buffer<std::uint32_t> ids;
  intern(columns, all_rows(count), ids);
  Loader::expect(size() == count);
}

void KeyTable::hash_rows(Views keys, Selection rows, std::uint64_t* hashes) {
  std::fill_n(hashes, rows.size(), 0);
  for (const ColumnView& column : keys) {
    with_cell_type(column.type, [&]<class Cell>(Cell) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const bool is_null = column.is_null(rows[i]);
        hashes[i] = mix(hashes[i], is_null ? kNullWord : word_of(column.at<Cell>(rows[i])));
      }
    });
  }
}

template <class Visit>
void KeyTable::for_each_hash(Views keys, Selection rows, Visit visit) const {
  std::array<std::uint64_t, 256> hashes;
  for (std::size_t first = 0; first < rows.size(); first += hashes.size()) {
    const Selection some = rows.subspan(first, std::min(hashes.size(), rows.size() - first));
    hash_rows(keys, some, hashes.data());
    for (std::size_t i = 0; i < some.size(); ++i) visit(first + i, hashes[i]);
  }
}

// The slot of the key, or the empty one where it belongs.
template <class Same>
std::size_t KeyTable::slot_for(std::uint64_t hash, Same same) const {
  for (std::size_t slot = hash >> shift_;; slot = (slot + 1) & (slots_.size() - 1)) {
    const std::uint32_t id = slots_[slot];
    if (id == kAbsent || (hashes_[id] == hash && same(id))) return slot;
  }
}

bool KeyTable::equals(std::uint32_t id, Views keys, std::uint32_t row) const {
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const ColumnView mine = keys_[i].view();
    const ColumnView& theirs = keys[i];
    if (mine.is_null(id) != theirs.is_null(row)) return false;
    if (mine.is_null(id)) continue;
    const bool same = with_cell_type(mine.type, [&]<class Cell>(Cell) {
      const Cell a = mine.at<Cell>(id);
      const Cell b = theirs.at<Cell>(row);
      if constexpr (std::is_same_v<Cell, double>) return word_of(a) == word_of(b);
      return a == b;
    });
    if (!same) return false;
  }
  return true;
}

void KeyTable::intern(Views keys, Selection rows, Buffer<std::uint32_t>& ids) {
  if (keys.empty() && size() == 1) return ids.assign(rows.size(), 0);
  ids.resize(rows.size());
  if (hash_is_enough(keys)) {
    return intern_words(keys[0].cells<std::int64_t>(), rows, ids.data());
  }
  if (keys.size() == 1 && has_offsets(keys[0].type) && keys[0].nulls == nullptr &&
      keys_[0].view().nulls == nullptr) {
    return intern_texts(keys[0], rows, ids.data());
  }
  for_each_hash(keys, rows, [&](std::size_t i, std::uint64_t hash) {
    const std::size_t slot = slot_for(hash, [&](auto id) { return equals(id, keys, rows[i]); });
    ids[i] = slots_[slot];
    if (ids[i] != kAbsent) return;
    keys_.append(keys, rows.subspan(i, 1));
    has_null_ = has_null_ || (is_one_word_ && keys[0].is_null(rows[i]));
    ids[i] = add(slot, hash);
  });
}

void KeyTable::intern_words(const std::int64_t* words, Selection rows, std::uint32_t* ids) {
  for (const std::uint32_t row : rows) {
    const std::uint64_t hash = mix(0, words[row]);
    const std::size_t slot = slot_for(hash, [](auto) { return true; });
    std::uint32_t id = slots_[slot];
    if (id == kAbsent) [[unlikely]] {
      *keys_[0].extend<std::int64_t>(1) = words[row];
      id = add(slot, hash);
    }
    *ids++ = id;
  }
}

void KeyTable::intern_texts(ColumnView texts, Selection rows, std::uint32_t* ids) {
  ColumnView known = keys_[0].view();
  for_each_hash({&texts, 1}, rows, [&](std::size_t i, std::uint64_t hash) {
    const auto text = texts.at<std::string_view>(rows[i]);
    const std::size_t slot =
        slot_for(hash, [&](auto id) { return same_bytes(known.at<std::string_view>(id), text); });
    ids[i] = slots_[slot];
    if (ids[i] != kAbsent) return;
    keys_[0].append_bytes(text);
    known = keys_[0].view();
    ids[i] = add(slot, hash);
  });
}

void KeyTable::find(Views keys, Selection rows, Buffer<std::uint32_t>& ids) const {
  ids.resize(rows.size());
  if (hash_is_enough(keys)) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      ids[i] =
          slots_[slot_for(mix(0, keys[0].at<std::int64_t>(rows[i])), [](auto) { return true; })];
    }
    return;
  }
  for_each_hash(keys, rows, [&](std::size_t i, std::uint64_t hash) {
    ids[i] = slots_[slot_for(hash, [&](auto id) { return equals(id, keys, rows[i]); })];
  });
}

std::uint32_t KeyTable::add(std::size_t slot, std::uint64_t hash) {
  const auto id = static_cast<std::uint32_t>(size());
  hashes_.push_back(hash);
  slots_[slot] = id;
  if (2 * size() >= slots_.size()) resize_slots(2 * slots_.size());
  return id;
}

void KeyTable::resize_slots(std::size_t count) {
  slots_.assign(count, kAbsent);
  shift_ = 64 - std::countr_zero(count);
  for (std::uint32_t id = 0; id < size(); ++id) {
    slots_[slot_for(hashes_[id], [](auto) { return false; })] = id;
  }
}

}  // namespace hw::engine

#pragma once

#include "runtime/checkpoint/archive.hpp"

namespace hw::engine {

// Numbers distinct keys from 0, in the order that they first come, so that nothing depends on the
// hash. As in GROUP BY, NULL equals NULL, NaN equals NaN, and -0 equals 0.
class KeyTable {
 public:
  static constexpr std::uint32_t kAbsent = ~std::uint32_t{0};

  explicit KeyTable(std::span<const Type> types);

  std::size_t size() const { return hashes_.size(); }
  Views keys() const { return keys_.views(); }
  std::size_t bytes_held() const;

  // Each replaces `ids` with the number of each row's key.
  void intern(Views keys, Selection rows, Buffer<std::uint32_t>& ids);
  void find(Views keys, Selection rows, Buffer<std::uint32_t>& ids) const;

  void clear();
  void save(Saver& saver) const;
  void load(Loader& loader);

 private:
  static void hash_rows(Views keys, Selection rows, std::uint64_t* hashes);
  template <class Same>
  std::size_t slot_for(std::uint64_t hash, Same same) const;
  template <class Visit>
  void for_each_hash(Views keys, Selection rows, Visit visit) const;
  bool hash_is_enough(Views keys) const {
    return is_one_word_ && !has_null_ && keys[0].nulls == nullptr;
  }
  bool equals(std::uint32_t id, Views keys, std::uint32_t row) const;
  void intern_words(const std::int64_t* words, Selection rows, std::uint32_t* ids);
  void intern_texts(ColumnView texts, Selection rows, std::uint32_t* ids);
  std::uint32_t add(std::size_t slot, std::uint64_t hash);
  void resize_slots(std::size_t count);

  Columns keys_;
  Buffer<std::uint64_t> hashes_;  // by number
  Buffer<std::uint32_t> slots_;   // open addressing, by the hash's top bits
  int shift_ = 0;
  bool is_one_word_;  // one BIGINT or TIMESTAMP, whose hash tells it from all others
  bool has_null_ = false;
};

}  // namespace hw::engine

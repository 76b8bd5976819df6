// The reader and the hash table of the fixed loops. Both trust their input.

#pragma once

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tests/bench/suite/programs/program.hpp"

namespace hw::bench {

// Visits the rows of a CSV file of natural numbers, past its header.
template <class Row, class Visit>
void scan(const std::string& path, Visit visit) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             &std::fclose);
  require(file != nullptr, "cannot open " + path);
  std::string block(1 << 17, '\0');
  require(std::fgets(block.data(), 1024, file.get()) != nullptr, path + " has no header");
  for (std::size_t filled = 0;;) {
    filled += std::fread(&block[filled], 1, block.size() - filled, file.get());
    const std::size_t whole = std::string_view(block.data(), filled).rfind('\n') + 1;
    if (whole == 0) return;
    const auto* next = reinterpret_cast<const unsigned char*>(block.data());
    for (const auto* const stop = next + whole; next < stop;) {
      Row row;
#pragma GCC unroll 16
      for (std::int64_t& cell : row) {
        cell = *next++ - '0';
        for (std::int64_t digit = 0; (digit = *next++ - '0') >= 0;) cell = cell * 10 + digit;
      }
      visit(row);
    }
    filled -= whole;
    std::memmove(block.data(), &block[whole], filled);
  }
}

// Groups by a natural number. `Group::clear` may keep memory for the next window.
template <class Group>
class Groups {
 public:
  Group& operator[](std::int64_t key) {
    Entry* entry = &find(key);
    if (entry->key == key) [[likely]] {
      return entry->group;
    }
    if (++size_ * 2 > entries_.size()) {
      --shift_;
      for (Entry& old : std::exchange(entries_, std::vector<Entry>(entries_.size() * 2))) {
        if (old.key != kVacant) find(old.key) = std::move(old);
      }
      entry = &find(key);
    }
    entry->key = key;
    return entry->group;
  }

  template <class Visit>
  void drain(Visit visit) {
    for (auto& [key, group] : entries_) {
      if (key == kVacant) continue;
      visit(std::exchange(key, kVacant), group);
      group.clear();
    }
    size_ = 0;
  }

 private:
  static constexpr std::int64_t kVacant = -1;
  struct Entry {
    std::int64_t key = kVacant;
    Group group;
  };

  Entry& find(std::int64_t key) {
    std::size_t at = static_cast<std::uint64_t>(key) * 0x9e3779b97f4a7c15 >> shift_;
    while (entries_[at].key != key && entries_[at].key != kVacant) {
      at = (at + 1) & (entries_.size() - 1);
    }
    return entries_[at];
  }

  std::vector<Entry> entries_ = std::vector<Entry>(64);
  int shift_ = 64 - 6;
  std::size_t size_ = 0;
};

}  // namespace hw::bench

#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/columns/stream.hpp"

namespace hw::print {

// Keeps a format's `Labels` for each stream, so that names are escaped once and not for each row.
template <class Labels>
class LabelCache {
 public:
  // Call it when streams may have been freed, as others can then have their indexes and addresses.
  void recheck() { ++generation_; }

  // Good until the next `recheck`.
  const Labels& of(const Stream& stream) {
    if (stream.index < entries_.size()) {
      const Entry* entry = entries_[stream.index].get();
      if (entry != nullptr && entry->generation == generation_) return entry->labels;
    }
    return refresh(stream);
  }

 private:
  struct Entry {
    Stream stream;
    Labels labels;
    std::uint64_t generation = 0;
  };

  [[gnu::noinline]] const Labels& refresh(const Stream& stream) {
    if (stream.index >= entries_.size()) entries_.resize(stream.index + 1);
    std::unique_ptr<Entry>& entry = entries_[stream.index];
    if (!entry || entry->stream != stream) entry.reset(new Entry{stream, Labels(stream)});
    entry->generation = generation_;
    return entry->labels;
  }

  std::vector<std::unique_ptr<Entry>> entries_;  // by stream
  std::uint64_t generation_ = 0;
};

}  // namespace hw::print

#include "runtime/state/time_list.hpp"

namespace hw::engine {

void TimeList::insert_anywhere(Entry entry, std::size_t& bytes) {
  std::size_t index = block_of(entry);
  if (Buffer<Entry>& full = block(index); full.size() >= kBlockEntries) {
    // Rows that come in order leave their blocks full.
    const std::size_t split = full.back() < entry ? full.size() : full.size() / 2;
    Buffer<Entry> front;
    front.append(std::span(full).first(split));
    std::copy(full.begin() + split, full.end(), full.begin());
    full.resize(full.size() - split);
    bytes += front.bytes_held();
    if (!earlier_) earlier_ = std::make_unique<std::vector<Buffer<Entry>>>();
    earlier_->insert(earlier_->begin() + static_cast<std::ptrdiff_t>(index), std::move(front));
    index = block_of(entry);
  }
  Buffer<Entry>& entries = block(index);
  bytes -= entries.bytes_held();
  Entry* place = entries.extend(1);
  bytes += entries.bytes_held();
  if (place != entries.begin() && entry < place[-1]) {
    place = std::upper_bound(entries.begin(), place, entry);
    std::copy_backward(place, entries.end() - 1, entries.end());
  }
  *place = entry;
}

void TimeList::clear(std::size_t& bytes) {
  for (std::size_t index = 0; index + 1 < block_count(); ++index) {
    bytes -= block(index).bytes_held();
  }
  earlier_.reset();
  last_.clear();
}

void TimeList::erase_flagged(Entry from, Time latest, const std::uint8_t* flags,
                             std::size_t& bytes) {
  for (std::size_t index = block_of(from); index < block_count();) {
    Buffer<Entry>& entries = block(index);
    Entry* first = std::lower_bound(entries.begin(), entries.end(), from);
    Entry* end = std::find_if(first, entries.end(), [&](auto& one) { return one.time > latest; });
    const bool goes_on = end == entries.end();
    Entry* kept = std::remove_if(first, end, [&](auto& one) { return flags[one.row] != 0; });
    if (kept != end) entries.resize(std::copy(end, entries.end(), kept) - entries.begin());
    if (entries.empty() && &entries != &last_) {
      bytes -= entries.bytes_held();
      earlier_->erase(earlier_->begin() + static_cast<std::ptrdiff_t>(index));
    } else {
      ++index;
    }
    if (!goes_on) return;
  }
}

}  // namespace hw::engine

#include "bindings/connectors/sort/sorter.hpp"

#include <unistd.h>

#include <algorithm>
#include <functional>

#include "bindings/connectors/base/failure.hpp"

namespace hw::connectors {
namespace {

constexpr std::size_t kSmallestRead = 512;
constexpr std::size_t kWriteSize = 64 << 10;

}  // namespace

void Sorter::add(std::int64_t key, std::string_view record) {
  if (entries_.empty()) {
    // Reserved memory costs nothing until it is used, whereas growing would hold two copies.
    records_.reserve(memory_);
    entries_.reserve(memory_ / (sizeof(Entry) + record.size()));
  }
  entries_.push_back({key, static_cast<std::uint32_t>(records_.size()),
                      static_cast<std::uint32_t>(record.size())});
  records_ += record;
  if (records_.size() + entries_.size() * sizeof(Entry) >= memory_) spill();
}

void Sorter::sort_entries() {
  std::sort(entries_.begin(), entries_.end(), [](const Entry& a, const Entry& b) {
    return a.key != b.key ? a.key < b.key : a.offset < b.offset;
  });
}

void Sorter::spill() {
  if (runs_.size() * kSmallestRead > memory_) {
    fail("the file is too large for --sort within --memory-limit; raise the limit");
  }
  if (!file_) file_.emplace(File::temporary());
  sort_entries();
  std::string chunk;
  for (const Entry& entry : entries_) {
    chunk.append(reinterpret_cast<const char*>(&entry), sizeof entry);
    chunk.append(records_, entry.offset, entry.size);
    if (chunk.size() >= kWriteSize || &entry == &entries_.back()) {
      file_->write(chunk);
      chunk.clear();
    }
  }
  const std::uint64_t start = runs_.empty() ? 0 : runs_.back().end;
  runs_.push_back({start, start + records_.size() + entries_.size() * sizeof(Entry)});
  records_.clear();
  entries_.clear();
}

void Sorter::finish() {
  if (runs_.empty()) return sort_entries();
  if (!entries_.empty()) spill();
  records_.shrink_to_fit();
  entries_.shrink_to_fit();
  for (std::size_t run = 0; run < runs_.size(); ++run) enqueue(run);
}

std::string_view Sorter::take(Run& run, std::size_t bytes) {
  if (run.buffer.size() - run.used < bytes) {
    run.offset += run.used;
    run.used = 0;
    const std::size_t share = std::clamp(memory_ / runs_.size(), kSmallestRead, kWriteSize);
    run.buffer.resize(std::min(std::max(bytes, share), run.end - run.offset));
    const auto size = static_cast<ssize_t>(run.buffer.size());
    if (::pread(file_->descriptor(), run.buffer.data(), size, run.offset) != size) {
      fail_to("read", file_->name());
    }
  }
  run.used += bytes;
  return {&run.buffer[run.used - bytes], bytes};
}

void Sorter::enqueue(std::size_t index) {
  Run& run = runs_[index];
  if (run.offset + run.used == run.end) return;
  std::memcpy(&run.head, take(run, sizeof(Entry)).data(), sizeof(Entry));
  heads_.emplace_back(run.head.key, index);
  std::push_heap(heads_.begin(), heads_.end(), std::greater());
}

std::optional<std::string_view> Sorter::next() {
  if (next_entry_ < entries_.size()) {
    const Entry& entry = entries_[next_entry_++];
    return std::string_view(records_).substr(entry.offset, entry.size);
  }
  if (lent_run_) enqueue(*std::exchange(lent_run_, std::nullopt));
  if (heads_.empty()) return std::nullopt;
  std::pop_heap(heads_.begin(), heads_.end(), std::greater());
  lent_run_ = heads_.back().second;
  heads_.pop_back();
  Run& run = runs_[*lent_run_];
  return take(run, run.head.size);
}

}  // namespace hw::connectors

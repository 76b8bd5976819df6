#include "runtime/provenance/columnar/chunk.hpp"

namespace hw::engine {
namespace {

// Counts take memory only once they differ, but that may be at any time.
constexpr std::size_t kCountBytes = sizeof(std::uint32_t);
constexpr std::size_t kRowOverhead = 16;

}  // namespace

Chunk::Chunk(Store& home) : store(home), copied_(home.types) {}

Time Chunk::time(std::size_t row) const {
  if (store.kind == Store::Kind::step) return times[row];
  const std::int32_t column = store.stream->time_column;
  return column < 0 ? kNoTime : views_[column].at<Time>(row);
}

InputId Chunk::id(std::size_t row) const {
  return {store.stream->index, store.partition, numbers()[row]};
}

std::size_t Chunk::weight_of(std::size_t first_row, std::size_t count) const {
  std::size_t total = count * (kRowOverhead + views_.size() * sizeof(std::int64_t));
  if (store.has_text) total += variable_bytes(views_, first_row, count);
  if (!parents.ends.empty()) {
    total += (parents.ends[first_row + count - 1] - parents.start(first_row)) * sizeof(Ref);
  }
  return total;
}

void Chunk::append(const NewRows& source, Selection rows) {
  const std::size_t first = size();
  copied_.append_ascending(source.columns, rows);
  if (store.kind == Store::Kind::step) hw::append(times, source.times, rows);
  if (store.is_numbered()) append_numbers(source.numbers, rows);
  holds.extend(rows.size(), 1);
  pins.extend(rows.size(), 0);
  finish_append(first);
}

void Chunk::adopt(const NewRows& inputs, std::size_t count) {
  owner_ = *inputs.owner;
  views_.assign(inputs.columns.begin(), inputs.columns.end());
  append_numbers(inputs.numbers, first_rows(count));
  holds.extend(count, 1);
  pins.extend(count, 0);
  finish_append(0);
}

void Chunk::append_survivors(const Chunk& source, Selection rows) {
  const std::size_t first = size();
  copied_.append_ascending(source.columns(), rows);
  if (store.kind == Store::Kind::step) hw::append(times, source.times.data(), rows);
  if (store.is_numbered()) append_numbers(source.numbers(), rows);
  for (const std::uint32_t row : rows) {
    holds.extend(1, source.holds[row]);
    pins.extend(1, source.pins[row]);
    origins.push_back(source.is_old() ? source.origins[row] : source.page * kPageRows + row);
    if (store.kind == Store::Kind::input) continue;
    parents.items.append(source.parents.of(row));
    parents.end_list();
  }
  finish_append(first);
}

void Chunk::append_numbers(RowNumbers added, Selection rows) {
  if (size() == 0) first_number_ = added[rows[0]];
  if (numbers_.empty()) {
    const std::uint64_t next = first_number_ + size();
    bool follow_on = added[rows[0]] == next;
    if (added.listed == nullptr) {
      follow_on = follow_on && is_contiguous(rows);
    } else {
      for (std::size_t i = 0; follow_on && i < rows.size(); ++i)
        follow_on = added.listed[rows[i]] == next + i;
    }
    if (follow_on && next + (rows.size() - 1) >= first_number_) return;
    numbers_.resize(size());
    std::iota(numbers_.begin(), numbers_.end(), first_number_);
  }
  std::uint64_t* to = numbers_.extend(rows.size());
  for (const std::uint32_t row : rows) *to++ = added[row];
}

void Chunk::finish_append(std::size_t first_row) {
  if (!is_adopted()) {
    const Views copied = copied_.views();
    views_.assign(copied.begin(), copied.end());
  }
  earliest = kNoTime;
  weight += weight_of(first_row, size() - first_row);
  account();
}

void Chunk::clear() {
  origins.clear();
  holds.clear();
  pins.clear();
  parents.clear();
  groups.clear();
  times.clear();
  numbers_.clear();
  copied_.clear();
  marks_.clear();
  membership = nullptr;
  weight = dead_weight = 0;
}

void Chunk::account() {
  store.bytes -= bytes;
  bytes = sizeof(Chunk) + size() * kCountBytes + origins.bytes_held() + parents.bytes_held() +
          groups.bytes_held() + times.bytes_held() + numbers_.bytes_held() + marks_.bytes_held() +
          (is_adopted() ? weight - size() * kRowOverhead : copied_.bytes_held());
  store.bytes += bytes;
}

}  // namespace hw::engine

#include "runtime/state/held_rows.hpp"

#include <limits>

namespace hw::engine {
namespace {

bool ascends(const Time* times, std::size_t count) {
  // Dues are far from overflow. Without a branch, the loop is vectorised.
  std::int64_t falls = 0;
  for (std::size_t i = 1; i < count; ++i) falls |= times[i] - times[i - 1];
  return falls >= 0;
}

template <class T>
void keep_in_place(Buffer<T>& values, Selection rows) {
  if (values.empty()) return;
  move_to_front(values.data(), rows);
  values.resize(rows.size());
}

}  // namespace

std::size_t HeldRows::bytes_held() const {
  return columns_.bytes_held() + times_.bytes_held() + refs_.bytes_held() +
         (queue_ ? queue_->bytes_held() : 0);
}

void HeldRows::add(const Batch& batch) {
  constexpr std::size_t kMostRows = std::numeric_limits<std::uint32_t>::max() - 1;
  const std::size_t first = size();
  if (first + batch.rows.size() > kMostRows) {
    fail(Code::limit, "an operator may hold {} rows at most", kMostRows);
  }
  columns_.append_ascending(batch.columns, batch.rows);
  if (is_contiguous(batch.rows)) {
    times_.append({batch.times + batch.rows[0], batch.rows.size()});
  } else {
    append(times_, batch.times, batch.rows);
  }
  batch.lineage->hold(batch.rows, refs_);
  enqueue_from(first);
}

void HeldRows::find_dues() {
  if (due_column_) dues_ = columns_[*due_column_].view().cells<Time>();
}

void HeldRows::enqueue_from(std::size_t first_row) {
  find_dues();
  if (!queue_) {
    const std::size_t from = first_row > front_ ? first_row - 1 : first_row;
    if (dues_ == nullptr || ascends(dues_ + from, size() - from)) return;
    queue_ = std::make_unique<DueQueue>();
    first_row = front_;
  }
  for (auto row = static_cast<std::uint32_t>(first_row); row < size(); ++row) {
    queue_->push(dues_[row], row);
  }
}

std::size_t HeldRows::end_of_due(Time limit) const {
  if (front_ == size() || due(front_) > limit) return front_;
  if (dues_ == nullptr) return size();
  return std::upper_bound(dues_ + front_, dues_ + size(), limit) - dues_;
}

bool HeldRows::take(Time limit, Buffer<std::uint32_t>& rows, std::size_t most) {
  rows.clear();
  if (queue_) {
    queue_->pop(limit, most, rows);
  } else {
    rows.resize(std::min(most, end_of_due(limit) - front_));
    std::iota(rows.begin(), rows.end(), front_);
    front_ += rows.size();
  }
  return !rows.empty();
}

void HeldRows::drop(Time limit, Ancestry& ancestry) {
  if (!queue_) {
    const std::size_t first = std::exchange(front_, end_of_due(limit));
    if (!refs_.empty() && first < front_) ancestry.release(refs().subspan(first, front_ - first));
    return;
  }
  Buffer<std::uint32_t> rows;
  Buffer<Ref> held;
  while (take(limit, rows)) {
    if (refs_.empty()) continue;
    held.clear();
    append(held, refs_.data(), rows);
    ancestry.release(held);
  }
}

Buffer<std::uint32_t> HeldRows::waiting() const {
  Buffer<std::uint32_t> rows;
  if (!queue_) {
    rows.resize(size() - front_);
    std::iota(rows.begin(), rows.end(), front_);
    return rows;
  }
  queue_->list(rows);
  Buffer<std::uint8_t> is_waiting;
  is_waiting.assign(size(), 0);
  for (const std::uint32_t row : rows) is_waiting[row] = 1;
  for (std::uint32_t row = 0, found = 0; found < rows.size(); ++row) {
    rows[found] = row;
    found += is_waiting[row];
  }
  return rows;
}

bool HeldRows::compact(Buffer<std::uint32_t>& kept) {
  constexpr std::size_t kModestBytes = std::size_t{2} << 20;
  const std::size_t live = waiting_count();
  if (size() - live <= live || !worth_compacting(size() - live, live, bytes_held())) return false;
  kept = waiting();
  if (queue_ && !kept.empty()) {
    Buffer<std::uint32_t> new_rows;
    new_rows.resize(size());
    for (std::uint32_t row = 0; row < kept.size(); ++row) new_rows[kept[row]] = row;
    queue_->renumber(new_rows.data());
  }
  // The room will soon be filled again, unless far more rows have gone than are left.
  if (kept.empty() || (size() > 4 * live && bytes_held() > kModestBytes)) {
    columns_.keep(kept);
    keep(times_, kept);
    keep(refs_, kept);
  } else {
    for (std::size_t i = 0; i < columns_.width(); ++i) columns_[i].keep_in_place(kept);
    keep_in_place(times_, kept);
    keep_in_place(refs_, kept);
  }
  front_ = 0;
  find_dues();
  if (queue_ && ascends(dues_, size())) queue_.reset();
  return true;
}

void HeldRows::list_holds(Buffer<Ref>& into) const {
  if (!refs_.empty()) append(into, refs_.data(), waiting());
}

void HeldRows::save(Saver& saver) const {
  const Buffer<std::uint32_t> rows = waiting();
  Buffer<Time> times;
  append(times, times_.data(), rows);
  saver.array<Time>(times);
  Columns values(columns_.types());
  values.append(columns(), rows);
  saver.columns(values.views(), rows.size());
  Buffer<Ref> refs;
  list_holds(refs);
  saver.refs(refs);
}

void HeldRows::load(Loader& loader) {
  times_.append(loader.times());
  const std::vector<ColumnView> values = loader.columns(columns_.types(), size());
  columns_.append(values, all_rows(size()));
  Loader::expect(!due_column_ || columns_[*due_column_].view().nulls == nullptr);
  loader.held_refs(size(), refs_);
  enqueue_from(0);
}

}  // namespace hw::engine

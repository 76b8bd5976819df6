#include "runtime/provenance/columnar/lineage.hpp"

namespace hw::engine {

void Lineage::begin(const NewRows& rows, std::size_t size) {
  rows_ = rows;
  size_ = size;
  first_runs_.clear();
  first_rows_.clear();
  stored_.clear();
  if (auto& next = store_.next_step_number)
    rows_.numbers.first = std::exchange(*next, *next + size);
}

void Lineage::begin_stored(Refs refs) {
  begin({}, refs.size());
  for_each_run(refs, [&](RefRun run) { first_runs_.push_back(run); });
}

void Lineage::hold(Selection rows, Buffer<Ref>& refs) {
  held_runs_.clear();
  hold(rows, held_runs_);
  append_refs(refs, held_runs_);
}

void Lineage::hold(Selection rows, Buffer<RefRun>& runs) {
  if (!ancestry_.is_kept() || rows.empty()) return;
  const bool wants_all = rows.size() == size_;
  if (!first_runs_.empty()) {
    if (!wants_all || !first_rows_.empty()) return hold_one_by_one(rows, runs);
    ancestry_.hold(first_runs_);
  } else if (should_adopt(rows)) {
    ancestry_.adopt(store_, rows_, size_, first_runs_);
    if (!wants_all) {
      hold_one_by_one(rows, runs);
      // This waits for the end of the batch, so a later operator can still hold the other rows.
      return ancestry_.release(first_runs_);
    }
  } else {
    store_rows(rows, first_runs_);
    if (!wants_all) first_rows_.append(rows);
  }
  runs.append(first_runs_);
}

// A few rows are better copied, so that memory follows what is live. So are scattered ones, which
// then lie side by side and are counted as one run.
bool Lineage::should_adopt(Selection rows) const {
  constexpr std::size_t kFewestRows = 256;
  return rows_.owner != nullptr && size_ >= kFewestRows &&
         (rows.size() >= size_ - size_ / 16 || (2 * rows.size() >= size_ && is_contiguous(rows)));
}

void Lineage::store_rows(Selection rows, Buffer<RefRun>& runs) {
  if (membership_ != nullptr)
    return ancestry_.add(store_, rows_, rows, *membership_, groups_, runs);
  parents_.clear();
  if (parents_of_) {
    for (const std::uint32_t row : rows) {
      parents_of_(row, parents_.items);
      parents_.end_list();
    }
  }
  ancestry_.add(store_, rows_, rows, parents_, runs);
}

void Lineage::hold_one_by_one(Selection rows, Buffer<RefRun>& runs) {
  if (stored_.empty() && first_rows_.empty()) {
    append_refs(stored_, first_runs_);
  } else if (stored_.empty()) {
    stored_.resize(size_, kNoRef);
    note_stored(first_rows_, first_runs_);
  }
  unstored_.clear();
  new_runs_.clear();
  for (const std::uint32_t row : rows) {
    if (stored_[row] == kNoRef) {
      unstored_.push_back(row);
    } else {
      append_run(new_runs_, {stored_[row], 1});
    }
  }
  ancestry_.hold(new_runs_);
  if (unstored_.empty()) return runs.append(new_runs_);
  new_runs_.clear();
  store_rows(unstored_, new_runs_);
  note_stored(unstored_, new_runs_);
  for (const std::uint32_t row : rows) append_run(runs, {stored_[row], 1});
}

void Lineage::note_stored(Selection rows, RefRuns runs) {
  const std::uint32_t* row = rows.data();
  for (const auto [first, count] : runs) {
    for (std::uint32_t i = 0; i < count; ++i) stored_[*row++] = first + i;
  }
}

}  // namespace hw::engine

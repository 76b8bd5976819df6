#include "runtime/provenance/columnar/lineage.hpp"

namespace hw::engine {

void Lineage::begin(const NewRows& rows, std::size_t size) {
  rows_ = rows;
  size_ = size;
  stored_.clear();
  if (auto& next = store_.next_step_number) rows_.first_number = std::exchange(*next, *next + size);
}

void Lineage::begin_stored(Refs refs) {
  begin({}, refs.size());
  stored_.append(refs);
}

void Lineage::hold(Selection rows, Buffer<Ref>& refs) {
  if (!ancestry_.is_kept()) return;
  if (stored_.empty()) return store_rows(rows, refs.extend(rows.size()));
  unstored_.clear();
  for (const std::uint32_t row : rows) {
    if (stored_[row] == kNoRef) {
      unstored_.push_back(row);
    } else {
      ancestry_.hold({&stored_[row], 1});
    }
  }
  fresh_.resize(unstored_.size());
  if (!unstored_.empty()) store_rows(unstored_, fresh_.data());
  append(refs, stored_.data(), rows);
}

void Lineage::store_rows(Selection rows, Ref* refs) {
  parents_.clear();
  if (parents_of_) {
    for (const std::uint32_t row : rows) {
      parents_of_(row, parents_.refs);
      parents_.end_row();
    }
  }
  ancestry_.add(store_, rows_, rows, parents_, refs);
  if (rows.size() == size_) return stored_.append({refs, size_});
  stored_.resize(size_, kNoRef);
  for (std::size_t i = 0; i < rows.size(); ++i) stored_[rows[i]] = refs[i];
}

}  // namespace hw::engine

#pragma once

#include "runtime/provenance/columnar/lineage.hpp"

namespace hw::engine {

// The lineage of a batch whose rows an operator has held, and now passes on as they are. They stay
// the stored rows that they were.
class PassedLineage {
 public:
  explicit PassedLineage(Ancestry& ancestry)
      : lineage_(ancestry, unused_store_,
                 [this](std::uint32_t row, Buffer<Ref>& itself) { itself.push_back(refs_[row]); }) {
  }

  // Row i of the batch is held[rows[i]]. With provenance off, `held` is empty.
  Lineage& begin(Refs held, Selection rows) {
    refs_.clear();
    if (!held.empty()) append(refs_, held.data(), rows);
    lineage_.begin_stored(refs_);
    return lineage_;
  }

 private:
  Store unused_store_;
  Buffer<Ref> refs_;
  Lineage lineage_;
};

}  // namespace hw::engine

#pragma once

#include "runtime/engine/batch.hpp"
#include "runtime/engine/stages/parcel.hpp"

namespace hw::engine {

// Throws Code::corrupt if a parcel does not add up.
void expect_of_parcel(bool holds);

// Stores the ancestors in a parcel, and lends its rows as a batch.
class Unpacker {
 public:
  // `unused` is there for the lineage, which has nothing left to store.
  Unpacker(Ancestry& ancestry, Store& unused)
      : ancestry_(ancestry), lineage_(ancestry, unused, nullptr) {}

  // The batch borrows from the parcel, and is good until release().
  Batch unpack(const Parcel& parcel, std::span<const Type> types);
  void release();

  // Of the inputs in the last parcel that have a time.
  Time oldest_input() const { return oldest_input_; }

 private:
  // Leaves their values in `views_`.
  const Store& store(const Parcel::Ancestors& rows);
  void add_refs(const Column& places, Buffer<Ref>& into) const;

  Ancestry& ancestry_;
  Lineage lineage_;
  Buffer<Ref> stored_;  // by place
  Buffer<Ref> refs_;    // by row
  ParentLists parents_;
  std::vector<ColumnView> views_;
  std::vector<ColumnView> columns_;
  Buffer<Time> no_times_;
  Time oldest_input_ = kEndOfTime;
};

}  // namespace hw::engine

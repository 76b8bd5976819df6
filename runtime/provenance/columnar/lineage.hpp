#pragma once

#include <functional>

#include "runtime/provenance/columnar/ancestry.hpp"

namespace hw::engine {

// The ancestry of a batch that is on its way through the operators. A row is stored only when an
// operator first asks to hold it, so one that a filter drops costs nothing.
class Lineage {
 public:
  // Appends the parents of a row of the batch, which the caller keeps held.
  using ParentsOf = std::function<void(std::uint32_t row, Buffer<Ref>& parents)>;

  // Inputs have no `parents_of`.
  Lineage(Ancestry& ancestry, Store& store, ParentsOf parents_of)
      : ancestry_(ancestry), store_(store), parents_of_(std::move(parents_of)) {}

  void begin(const NewRows& rows, std::size_t size);
  // For rows that are all stored already.
  void begin_stored(Refs refs);

  // Appends a reference to each of `rows`, with a hold that the caller must release. With
  // provenance off there are none.
  void hold(Selection rows, Buffer<Ref>& refs);

  // What a rejection needs to name a row's inputs.
  const Store& store() const { return store_; }
  const NewRows& rows() const { return rows_; }
  const ParentsOf& parents_of() const { return parents_of_; }

 private:
  void store_rows(Selection rows, Ref* refs);

  Ancestry& ancestry_;
  Store& store_;
  ParentsOf parents_of_;
  NewRows rows_;
  std::size_t size_ = 0;
  Buffer<Ref> stored_;  // by row; empty until one is
  Buffer<std::uint32_t> unstored_;
  Buffer<Ref> fresh_;
  ParentLists parents_;
};

}  // namespace hw::engine

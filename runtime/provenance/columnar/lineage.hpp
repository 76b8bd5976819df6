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
  // While `membership` is set, the parents of row i are the members of groups[i] there, and are not
  // listed when the row is stored.
  void use_membership(Membership* membership, Selection groups) {
    membership_ = membership;
    groups_ = groups;
  }

  // Each appends a reference to each of `rows`, with a hold that the caller must release. With
  // provenance off there are none.
  void hold(Selection rows, Buffer<RefRun>& runs);
  void hold(Selection rows, Buffer<Ref>& refs);

  // What a rejection needs to name a row's inputs.
  std::optional<InputId> input_id(std::uint32_t row) const {
    if (store_.kind != Store::Kind::input) return input_ids.empty() ? std::nullopt : input_ids[row];
    return InputId{store_.stream->index, store_.partition, rows_.numbers[row]};
  }
  Store& store() const { return store_; }
  const NewRows& rows() const { return rows_; }
  const ParentsOf& parents_of() const { return parents_of_; }

  // For a batch that mixes the rows of several others: by row, the input that it is, if any.
  std::span<const std::optional<InputId>> input_ids;

 private:
  bool should_adopt(Selection rows) const;
  void store_rows(Selection rows, Buffer<RefRun>& runs);
  void hold_one_by_one(Selection rows, Buffer<RefRun>& runs);
  void note_stored(Selection rows, RefRuns runs);

  Ancestry& ancestry_;
  Store& store_;
  ParentsOf parents_of_;
  Membership* membership_ = nullptr;
  Selection groups_;
  NewRows rows_;
  std::size_t size_ = 0;

  // Most batches are held once, so the first rows to be stored are only noted as runs.
  Buffer<RefRun> first_runs_;
  Buffer<std::uint32_t> first_rows_;  // empty if they were all of the batch
  Buffer<Ref> stored_;                // by row; empty until that is not enough

  Buffer<std::uint32_t> unstored_;
  Buffer<RefRun> new_runs_;
  Buffer<RefRun> held_runs_;
  Lists<Ref> parents_;
};

}  // namespace hw::engine

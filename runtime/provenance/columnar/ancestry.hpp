#pragma once

#include <deque>
#include <optional>

#include "runtime/provenance/columnar/chunk_table.hpp"

namespace hw::engine {

// A pipeline's reference-counted graph of stored rows.
//
// A row is HELD while an operator, or a held child, can make it contribute to another result; an
// announced input expires with its last hold. A result that may yet be asked why only PINS its
// row, which keeps the ancestors' memory without delaying their expiry.
class Ancestry {
 public:
  Ancestry(bool is_kept, std::size_t spare_bytes)
      : is_kept_(is_kept), spare_bytes_(spare_bytes), chunks_(spare_bytes) {}

  bool is_kept() const { return is_kept_; }

  // Workers send each other their rows' ancestors, so that one may be stored many times. Steps then
  // get numbers too, by which their copies are known. This comes before any store is added.
  void expect_copies(std::uint32_t worker) { first_step_number_ = std::uint64_t{worker} << 52; }
  bool has_copies() const { return is_kept_ && first_step_number_; }

  Store& add_store(Store::Kind kind, const Stream& stream, std::size_t rank,
                   std::uint32_t partition = 0);
  Store& add_chain_store(const Stream& stream, std::size_t rank);
  std::deque<Store>& stores() { return stores_; }
  const std::deque<Store>& stores() const { return stores_; }
  // Without what is kept for reuse.
  std::size_t bytes_held() const;

  RowLocation locate(Ref ref) const { return chunks_.locate(ref); }
  // Of a row that is alive. Good until the next call of this, or the next release.
  Refs parents_of(RowLocation at) {
    if (at.chunk->membership != nullptr) return members_of(at);
    return at.chunk->parents.ends.empty() ? Refs() : at.chunk->parents.of(at.row);
  }

  // ---- Storing rows. Each appends their references to `added`, with a hold for the caller.

  // `rows` ascend. They hold their `parents`, which are listed in the same order; inputs have none.
  void add(Store& store, const NewRows& source, Selection rows, const Lists<Ref>& parents,
           Buffer<RefRun>& added);
  // The parents of row i are the members of groups[i]. `membership` must go to `close` in the end.
  void add(Store& store, const NewRows& source, Selection rows, Membership& membership,
           Selection groups, Buffer<RefRun>& added);
  // One link of a chain store. It returns the reference.
  Ref add_to_chain(Store& store, Refs parents);
  // All of a batch of inputs that has an owner, without a copy.
  void adopt(Store& store, const NewRows& inputs, std::size_t count, Buffer<RefRun>& added);

  // ---- Counting

  void hold(Refs refs);
  void hold(RefRuns runs);
  void release(Refs refs);
  void release(RefRuns runs);
  void pin(Refs refs);
  void unpin(Refs refs);

  // While a batch is on its way, releases wait: a later operator may want the same rows.
  void begin_batch() { ++batches_under_way_; }
  void end_batch();

  // ---- The members of windows (closed_windows.cpp)

  std::unique_ptr<Membership> new_membership();
  // Takes over the members of a pane that has closed. Its rows were added to `store`.
  void close(std::unique_ptr<Membership> membership, Store& store);
  // Releases the members of the panes that have closed, but for those that the rows made of them
  // still need. Called once all operators have advanced, when few such rows are left.
  void release_closed();

 private:
  struct ClosedPane {
    std::unique_ptr<Membership> membership;
    Store* store;
    std::size_t bytes = 0;  // what it adds to the store's, while it is pinned
  };

  template <class AddParents>
  void store_rows(Store& store, const NewRows& source, Selection rows, Membership* membership,
                  Buffer<RefRun>& added, AddParents add_parents);
  void release_run(RefRun run);
  void finish_releases();
  void on_last_hold(Chunk& chunk, std::size_t first, std::size_t count);
  void pin_run(RefRun run);
  void unpin_run(RefRun run);
  void finish_unpins();

  Refs members_of(RowLocation at);
  void list_parents(Chunk& chunk);
  void unpin_unused_panes();
  void recycle(std::unique_ptr<Membership> membership);

  bool is_kept_;
  std::size_t spare_bytes_;
  std::optional<std::uint64_t> first_step_number_;
  std::deque<Store> stores_;
  ChunkTable chunks_;
  Lists<Ref> link_parents_;
  Buffer<RefRun> added_link_;
  std::size_t batches_under_way_ = 0;
  Buffer<RefRun> deferred_;
  Buffer<Refs> work_;  // parents that are yet to be released or unpinned, in place of recursion

  std::vector<ClosedPane> closed_;  // whose members are still held
  std::vector<ClosedPane> pinned_;  // whose members are pinned, for results that wait to be pulled
  std::vector<std::unique_ptr<Membership>> spare_memberships_;
};

// Puts rows of a chain store after their parents.
void sort_chain(std::span<RowLocation> links);

// For the store of a partition's inputs.
void list_held_numbers(const Store& store, LiveSet& into);
bool is_held(Store& store, std::uint64_t number);

}  // namespace hw::engine

#pragma once

#include <deque>
#include <optional>

#include "runtime/provenance/columnar/pages.hpp"

namespace hw::engine {

// A pipeline's reference-counted graph of stored rows.
//
// A row is HELD while an operator, or a held child, can make it contribute to another result; an
// announced input expires with its last hold. A result that may yet be asked why only PINS its
// row, which keeps the ancestors' memory without delaying their expiry.
class Ancestry {
 public:
  Ancestry(bool is_kept, std::size_t spare_bytes) : is_kept_(is_kept), pages_(spare_bytes) {}

  bool is_kept() const { return is_kept_; }

  // Workers send each other their rows' ancestors, so that one may be stored many times. Steps then
  // get numbers too, by which their copies are known. This comes before any store is added.
  void expect_copies(std::uint32_t worker) { first_step_number_ = std::uint64_t{worker} << 52; }
  bool has_copies() const { return is_kept_ && first_step_number_; }

  Store& add_store(Store::Kind kind, const Stream& stream, std::size_t rank,
                   std::uint32_t partition = 0);
  std::deque<Store>& stores() { return stores_; }
  const std::deque<Store>& stores() const { return stores_; }
  Place locate(Ref ref) const { return pages_.locate(ref); }

  // Calls `visit(segment, row)` for each input that is held.
  template <class Visit>
  void for_each_held_input(Visit visit) {
    for (const Store& store : stores_) {
      if (store.kind != Store::Kind::input) continue;
      for (const auto& segment : store.segments) {
        for (std::uint32_t row = 0; row < segment->size(); ++row) {
          if (segment->holds[row] != 0) visit(*segment, row);
        }
      }
    }
  }

  // Stores `rows`, which ascend, and gives a hold on each. They hold their parents, which lie in
  // the same order; inputs have none.
  void add(Store& store, const NewRows& source, Selection rows, const ParentLists& parents,
           Ref* refs);

  void hold(Refs refs);
  void release(Refs refs);
  void pin(Refs refs);
  void unpin(Refs refs);

  // While a batch is on its way, releases wait: a later operator may want the same rows.
  void begin_batch() { ++batches_under_way_; }
  void end_batch();

 private:
  std::size_t release_in_page(Refs refs);
  void let_go(Segment& segment, std::uint32_t row);

  bool is_kept_;
  std::optional<std::uint64_t> first_step_number_;
  std::deque<Store> stores_;
  Pages pages_;
  std::size_t batches_under_way_ = 0;
  Buffer<Ref> deferred_;
  Buffer<Refs> work_;  // stands in for recursion
};

}  // namespace hw::engine

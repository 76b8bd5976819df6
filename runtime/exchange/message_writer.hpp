#pragma once

#include "runtime/exchange/message.hpp"
#include "runtime/provenance/columnar/ancestor_walk.hpp"
#include "runtime/provenance/columnar/batch.hpp"

namespace hw::engine {

// Copies rows for another worker, with each of their ancestors once.
class MessageWriter {
 public:
  explicit MessageWriter(Ancestry& ancestry) : ancestry_(ancestry), walk_(ancestry) {}

  // Adds to a message that may have rows already. If they cannot share it, it is left as it was.
  bool pack(const Batch& batch, Selection rows, ExchangeMessage& message);

 private:
  // The rows of a chunk that were visited.
  struct Found {
    Chunk* chunk;
    Buffer<std::uint32_t> rows;
  };

  void find_ancestors(Refs refs);
  void add_ancestors(ExchangeMessage& message);
  void order_chains();
  void add_rows(const Found& found, ExchangeMessage::Ancestors& into);
  void add_places(Refs refs, Column& into) const;

  Ancestry& ancestry_;
  std::vector<std::uint32_t> layout_;
  Buffer<Ref> held_;
  AncestorWalk walk_;
  Buffer<std::uint32_t> places_;  // in the message, by position in the walk
  std::vector<Found> found_;
};

}  // namespace hw::engine

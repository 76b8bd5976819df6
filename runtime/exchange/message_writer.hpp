#pragma once

#include "runtime/exchange/message.hpp"
#include "runtime/provenance/columnar/batch.hpp"

namespace hw::engine {

// Copies rows for another worker, with each of their ancestors once.
class MessageWriter {
 public:
  explicit MessageWriter(Ancestry& ancestry) : ancestry_(ancestry) {}

  // Adds to a message that may have rows already. If they cannot share it, it is left as it was.
  bool pack(const Batch& batch, Selection rows, ExchangeMessage& message);

 private:
  struct Visit {
    Ref ref;
    std::uint32_t place;  // in the message
  };

  // The rows of a segment that were visited.
  struct Found {
    Segment* segment;
    Buffer<std::uint32_t> rows;
  };

  void find_ancestors(Refs refs);
  void visit(Ref ref);
  void add_ancestors(ExchangeMessage& message);
  void add_rows(const Found& found, ExchangeMessage::Ancestors& into) const;
  void add_places(Refs refs, Column& into) const;

  Ancestry& ancestry_;
  std::vector<std::uint32_t> layout_;
  Buffer<Ref> held_;
  Buffer<Visit> visits_;
  std::vector<Found> found_;
};

}  // namespace hw::engine

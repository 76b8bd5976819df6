#pragma once

#include "runtime/exchange/message.hpp"
#include "runtime/provenance/columnar/batch.hpp"

namespace hw::engine {

// Throws Code::corrupt if a message does not add up.
void expect_of_message(bool holds);

// Stores the ancestors in a message, and lends its rows as a batch.
class MessageReader {
 public:
  // `unused` is there for the lineage, which has nothing left to store.
  MessageReader(Ancestry& ancestry, Store& unused)
      : ancestry_(ancestry), lineage_(ancestry, unused, nullptr) {}

  // The batch borrows from the message, and is good until release().
  Batch unpack(const ExchangeMessage& message, std::span<const Type> types);
  void release();

  // Of the inputs in the last message that have a time.
  Time oldest_input() const { return oldest_input_; }

 private:
  // Leaves their values in `views_`.
  const Store& store(const ExchangeMessage::Ancestors& rows);
  const Store& store_chain(Store& store, const ExchangeMessage::Ancestors& links);
  void add_refs(std::span<const std::int64_t> places, Buffer<Ref>& into) const;
  void add_refs(const Column& places, Buffer<Ref>& into) const;

  Ancestry& ancestry_;
  Lineage lineage_;
  Buffer<Ref> stored_;  // by place
  Buffer<Ref> refs_;    // by row
  Lists<Ref> parents_;
  Buffer<RefRun> added_;
  std::vector<ColumnView> views_;
  std::vector<ColumnView> columns_;
  Buffer<Time> no_times_;
  Time oldest_input_ = kEndOfTime;
};

}  // namespace hw::engine

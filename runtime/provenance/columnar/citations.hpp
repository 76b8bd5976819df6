#pragma once

#include "runtime/provenance/columnar/ancestry.hpp"
#include "runtime/provenance/model/announcer.hpp"
#include "runtime/provenance/model/feed_streams.hpp"

namespace hw::engine {

// The inputs of results that are about to go to a feed. They are marked in their chunks in any
// order, and then announced in the order that they lie there.
class Citations {
 public:
  Citations(Ancestry& ancestry, Announcer& announcer, const FeedStreams& declared)
      : streams(declared), ancestry_(ancestry), announcer_(announcer) {}

  void cite(RowLocation input) {
    if (!input.chunk->is_cited) [[unlikely]] {
      chunks_.push_back(input.chunk);
      input.chunk->is_cited = true;
    }
    input.chunk->cited[input.row / 64] |= std::uint64_t{1} << input.row % 64;
  }

  void cite(RowLocation first, std::size_t count);
  // Announces those that are not live yet. No row may have been released since the first `cite`.
  void announce();
  // Where the feed follows a store's inputs. They expire with their last hold, unless they have
  // copies on other workers.
  Announcer::Partition& partition_of(Store& store);

  const FeedStreams& streams;

 private:
  void announce(Chunk& chunk);

  Ancestry& ancestry_;
  Announcer& announcer_;
  Buffer<Chunk*> chunks_;
  Buffer<NumberRange> runs_;  // of rows
  Buffer<std::uint32_t> rows_;
  std::vector<ColumnView> slice_;
};

}  // namespace hw::engine

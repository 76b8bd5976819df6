#include "runtime/provenance/columnar/citations.hpp"

#include "runtime/base/bitmap.hpp"

namespace hw::engine {

Announcer::Partition& Citations::partition_of(Store& store) {
  Announcer::Partition& partition =
      announcer_.partition(streams.of(store.stream->index), store.partition);
  partition.expires_by_time = ancestry_.has_copies();
  if (!partition.expires_by_time) store.announced = &partition.live;
  return partition;
}

void Citations::cite(RowLocation first, std::size_t count) {
  cite(first);
  for_each_word(first.row, count, [&](auto word, auto mask) { first.chunk->cited[word] |= mask; });
}

void Citations::announce() {
  std::ranges::sort(chunks_, {}, [](const Chunk* chunk) { return chunk->id(0); });
  for (Chunk* chunk : chunks_) announce(*chunk);
  chunks_.clear();
  announcer_.send_inputs();
}

void Citations::announce(Chunk& chunk) {
  constexpr std::size_t kFewestUncopied = 512;
  runs_.clear();
  for_each_bit_run(chunk.cited, [&](std::size_t first, std::size_t count) {
    append_range(runs_, {first, count});
  });
  chunk.cited = {};
  chunk.is_cited = false;

  Announcer::Partition& partition = partition_of(chunk.store);
  rows_.clear();
  for (const auto [first, count] : runs_) {
    if (count >= kFewestUncopied && chunk.has_consecutive_numbers()) {
      slice_.clear();
      for (const ColumnView& column : chunk.columns()) slice_.push_back(column.from(first));
      announcer_.announce(partition, slice_, {chunk.numbers()[first], count});
    } else {
      std::uint32_t* to = rows_.extend(count);
      std::iota(to, to + count, first);
    }
  }
  if (!rows_.empty()) announcer_.announce(partition, chunk.columns(), chunk.numbers(), rows_);
}

}  // namespace hw::engine

#include "runtime/state/pattern_partition.hpp"

namespace hw::engine {

void PatternPartition::save(Saver& saver, bool has_refs) const {
  saver(start, next, matched_end, failed_next, rows.first(), rows.items().size());
  Buffer<Ref> refs;
  for (const Row& row : rows.items()) {
    saver(row.time, row.visits, row.trail, row.trail_ends, row.has_failed);
    if (has_refs) refs.push_back(row.ref);
  }
  saver.refs(refs);
  saver.array<std::int64_t>(threads);
  saver.array<std::int64_t>(failed_threads);
}

void PatternPartition::load(Loader& loader, std::uint32_t& next_place) {
  for (std::int64_t* number : {&start, &next, &matched_end, &failed_next}) {
    *number = loader.row_number();
  }
  rows = NumberedQueue<Row>(loader.row_number());
  for (std::size_t count = loader.entries(); count > 0; --count) {
    Row row{loader.row_time(), kNoRef, next_place++};
    loader(row.visits, row.trail, row.trail_ends, row.has_failed);
    rows.push_back(row);
  }
  Buffer<Ref> refs;
  loader.held_refs(rows.items().size(), refs);
  for (std::size_t i = 0; i < refs.size(); ++i) rows.items()[i].ref = refs[i];
  threads.append(loader.array<std::int64_t>());
  failed_threads.append(loader.array<std::int64_t>());
  Loader::expect(!rows.empty() && rows.first() <= start && start <= matched_end &&
                 matched_end <= next && std::max(next, failed_next) <= rows.end());
}

}  // namespace hw::engine

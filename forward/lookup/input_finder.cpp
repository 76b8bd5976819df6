#include "forward/lookup/input_finder.hpp"

#include <algorithm>

#include "forward/lookup/block_reader.hpp"
#include "forward/wire/event_parts.hpp"

namespace hw {
namespace {

constexpr std::size_t kCacheBytes = std::size_t{24} << 20;
constexpr std::uint32_t kLastBlock = UINT32_MAX;

}  // namespace

// Ascending ids, which are crossed off as they are found.
class InputFinder::Wanted {
 public:
  explicit Wanted(std::span<const InputId> ids)
      : ids_(ids), found_(ids.size()), left_(ids.size()) {}

  bool is_done() const { return left_ == 0; }
  const InputId& first_missing() const {
    return ids_[std::find(found_.begin(), found_.end(), false) - found_.begin()];
  }

  bool overlaps(const SegmentIndex::Span& span) const {
    const InputId last{span.key.stream, span.key.partition, span.last};
    for (std::size_t i = first_from({last.stream, last.partition, span.first});
         i < ids_.size() && ids_[i] <= last; ++i) {
      if (!found_[i]) return true;
    }
    return false;
  }

  // Calls visit(its position among the wanted, its position in `some`) for each that is newly
  // found.
  template <class Visit>
  void cross_off(const Ids& some, Visit&& visit) {
    const auto end_of = [&](const IdRange& range) {
      return InputId{some.stream, some.partition, range.at(range.count - 1)};
    };
    auto range = some.ranges.begin();
    std::size_t before = 0;
    const InputId last = end_of(some.ranges.back());
    for (std::size_t i = first_from({some.stream, some.partition, range->first});
         i < ids_.size() && ids_[i] <= last; ++i) {
      if (found_[i]) continue;
      for (; end_of(*range) < ids_[i]; ++range) before += range->count;
      const std::uint64_t distance = ids_[i].number - range->first;
      if (ids_[i].number < range->first || distance % range->stride != 0) continue;
      found_[i] = true;
      --left_;
      visit(i, before + distance / range->stride);
    }
  }

 private:
  std::size_t first_from(const InputId& id) const {
    return std::lower_bound(ids_.begin(), ids_.end(), id) - ids_.begin();
  }

  std::span<const InputId> ids_;
  std::vector<bool> found_;
  std::size_t left_;
};

// Visits the blocks of one segment that may hold what is still wanted, from the given one
// backwards.
template <class Visit>
void InputFinder::search_back(BlockPosition from, bool with_expired, const Wanted& wanted,
                              Visit&& visit) {
  const auto& spans = run_->segments[from.segment].index->spans;
  auto span = std::ranges::upper_bound(spans, from.block, {}, &SegmentIndex::Span::block);
  for (std::uint32_t visited = kLastBlock; span != spans.begin() && !wanted.is_done();) {
    const SpanKind kind = (--span)->key.kind;
    if (kind != SpanKind::inputs && (kind != SpanKind::expired || !with_expired)) continue;
    if (span->block == visited || !wanted.overlaps(*span)) continue;
    visited = span->block;
    visit(contents_of({from.segment, visited}));
  }
}

void InputFinder::add_rows(Trace& trace, BlockPosition position) {
  texts_.clear();
  trace.input_rows.resize(trace.inputs.size());
  Wanted wanted(trace.inputs);
  const auto copy_rows = [&](const Contents& contents) {
    for (const InputBlockPtr& rows : contents.inputs) {
      wanted.cross_off(rows->ids, [&](std::size_t input, std::size_t row) {
        trace.input_rows[input] = {rows->table.get(),
                                   rows->time(row),
                                   {static_cast<std::uint32_t>(trace.values.size()),
                                    static_cast<std::uint32_t>(rows->columns.size())}};
        for (const PackedCells& column : rows->columns) {
          Value& value = trace.values.emplace_back(column.value(row));
          if (has_offsets(value.type)) value.bytes = texts_.emplace_back(value.bytes);
        }
      });
    }
  };
  // A segment's snapshot makes it complete, so the others matter only after damage.
  search_back(position, false, wanted, copy_rows);
  for (std::size_t segment = run_->segments.size(); !wanted.is_done() && segment-- > 0;) {
    if (segment != position.segment) search_back({segment, kLastBlock}, false, wanted, copy_rows);
  }
  if (wanted.is_done()) return;
  const InputId& lost = wanted.first_missing();
  const std::string damage = damage_.empty() ? run_->damage() : damage_;
  fail(Code::corrupt, "{}:{} cannot be explained, as row {} of {} is lost{}{}",
       trace.result.view->name, trace.number, lost.number, run_->streams[lost.stream]->name,
       damage.empty() ? "" : ": ", damage);
}

std::optional<InputFinder::Found> InputFinder::find_in_segment(const InputId& id,
                                                               std::size_t segment) {
  std::optional<Found> found;
  Wanted wanted({&id, 1});
  const std::uint32_t snapshot_blocks = run_->segments[segment].index->summary.snapshot_blocks;
  search_back({segment, kLastBlock}, false, wanted, [&](const Contents& contents) {
    for (const InputBlockPtr& rows : contents.inputs) {
      wanted.cross_off(rows->ids, [&](std::size_t, std::size_t row) {
        found = {rows, row, contents.position.block < snapshot_blocks};
      });
    }
  });
  return found;
}

// The last that is said of an input decides, and a whole snapshot speaks of all that are live.
std::vector<bool> InputFinder::are_live(std::span<const InputId> ids) {
  std::vector<bool> live(ids.size());
  if (run_->has_ended()) return live;
  Wanted wanted(ids);
  for (std::size_t segment = run_->segments.size(); segment-- > 0;) {
    search_back({segment, kLastBlock}, true, wanted, [&](const Contents& contents) {
      for (const Ids& expired : contents.expired) {
        wanted.cross_off(expired, [](std::size_t, std::size_t) {});
      }
      for (const InputBlockPtr& rows : contents.inputs) {
        wanted.cross_off(rows->ids, [&](std::size_t input, std::size_t) { live[input] = true; });
      }
    });
    const SegmentIndex& index = *run_->segments[segment].index;
    if (index.summary.has_snapshot != 0 && index.damage.empty() && damage_.empty()) break;
  }
  return live;
}

const InputFinder::Contents& InputFinder::contents_of(BlockPosition position) {
  if (const auto known = cached_.find(position); known != cached_.end()) {
    recent_.splice(recent_.begin(), recent_, known->second);
  } else {
    for (; cached_bytes_ > kCacheBytes; recent_.pop_back()) {
      cached_bytes_ -= recent_.back().bytes;
      cached_.erase(recent_.back().position);
    }
    recent_.push_front(read(position));
    cached_bytes_ += recent_.front().bytes;
    cached_[position] = recent_.begin();
  }
  if (!recent_.front().damage.empty()) damage_ = recent_.front().damage;
  return recent_.front();
}

InputFinder::Contents InputFinder::read(BlockPosition position) const {
  const RunIndex::IndexedSegment& segment = run_->segments[position.segment];
  const SegmentIndex::Block& block = segment.index->blocks[position.block];
  Contents contents{position, block.end - block.offset};
  BlockReader reader(segment, position.block);
  try {
    reading("some inputs", [&] {
      while (const auto event = reader.next()) {
        if (event->isInputs()) {
          contents.inputs.push_back(read_inputs(event->getInputs(), run_->streams, reader.words()));
          contents.bytes += contents.inputs.back()->ids.ranges.size() * sizeof(IdRange);
        } else if (event->isExpired()) {
          Ids& ids = contents.expired.emplace_back();
          read_ids(event->getExpired(), run_->streams, kMaxEventIds, ids);
          contents.bytes += ids.ranges.size() * sizeof(IdRange);
        }
      }
    });
    contents.damage = reader.damage();
  } catch (const Error& error) {
    if (error.code() != Code::corrupt) throw;
    std::erase_if(contents.expired, [](const Ids& ids) { return ids.ranges.empty(); });
    contents.damage = error.what();
  }
  return contents;
}

}  // namespace hw

#include "forward/journal/indexer.hpp"

#include <algorithm>
#include <map>

#include "forward/journal/format.hpp"
#include "forward/wire/event_parts.hpp"

namespace hw {
namespace {

constexpr std::uint64_t kBlockBytes = std::uint64_t{64} << 10;
// Enough that a few old ids do not make a block seem to hold all those in between.
constexpr std::size_t kSpansPerKey = 4;

// Covers the numbers that it is given with a few intervals.
class Cover {
 public:
  struct Interval {
    std::uint64_t first;
    std::uint64_t last;
  };

  void add(std::uint64_t first, std::uint64_t last) {
    if (intervals_.empty() || !is_near(intervals_.back(), {first, last})) {
      intervals_.push_back({first, last});
    }
    widen(first, last);
  }

  // Where gaps are not worth keeping.
  void widen(std::uint64_t first, std::uint64_t last) {
    if (intervals_.empty()) intervals_.push_back({first, last});
    Interval& latest = intervals_.back();
    latest = {std::min(latest.first, first), std::max(latest.last, last)};
  }

  // Closes all but the widest gaps.
  std::vector<Interval> reduced() {
    std::ranges::sort(intervals_, {}, &Interval::first);
    std::vector<Interval> kept;
    for (const Interval& next : intervals_) {
      if (!kept.empty() && is_near(kept.back(), next)) {
        kept.back().last = std::max(kept.back().last, next.last);
        continue;
      }
      kept.push_back(next);
      if (kept.size() <= kSpansPerKey) continue;
      const auto gap_before = [](auto place) { return place->first - (place - 1)->last; };
      auto narrowest = kept.begin() + 1;
      for (auto place = narrowest; place != kept.end(); ++place) {
        if (gap_before(place) < gap_before(narrowest)) narrowest = place;
      }
      (narrowest - 1)->last = narrowest->last;
      kept.erase(narrowest);
    }
    return kept;
  }

 private:
  static bool is_near(const Interval& a, const Interval& b) {
    const std::uint64_t start = std::max(a.first, b.first);
    const std::uint64_t stop = std::min(a.last, b.last);
    return start <= stop || start - stop <= 256;
  }

  std::vector<Interval> intervals_;
};

}  // namespace

class Indexer::State {
 public:
  explicit State(SegmentIndex start)
      : index(std::move(start)), position_(std::max(index.summary.end, sizeof(SegmentHeader))) {}

  void add(const FramePtr& frame, std::uint64_t offset) {
    SegmentIndex::Summary& summary = index.summary;
    if (block_start_ == 0) block_start_ = offset;
    position_ = offset + sizeof(RecordHeader) + frame->bytes().size();
    if (frame->pieces_to_come == 0) {
      summary.last_record = offset;
      summary.end = position_;
    }
    // Also after a fragment, as a restart can leave its event unfinished.
    summary.next_sequence = frame->sequence + (frame->is_snapshot ? 0 : 1);
    summary.has_end |= frame->is_end;
    reading("a frame", [&] {
      walker_.open(frame);
      while (const auto event = walker_.next()) add(*event);
    });
    if (frame->pieces_to_come > 0) return;
    if (position_ - block_start_ >= kBlockBytes || frame->is_last_part) close_block();
    if (frame->is_snapshot) {
      summary.snapshot_blocks = index.blocks.size();
      summary.has_snapshot = frame->is_last_part;
    }
  }

  void close_block() {
    if (block_start_ == 0 || index.summary.end <= block_start_) return;
    const auto block = static_cast<std::uint32_t>(index.blocks.size());
    index.blocks.push_back({block_start_, index.summary.end});
    for (auto& [key, cover] : covers_) {
      for (const auto [first, last] : cover.reduced()) {
        index.spans.push_back({key, block, first, last});
      }
    }
    covers_.clear();
    block_start_ = position_ > index.summary.end ? index.summary.end : 0;
  }

  SegmentIndex index;

 private:
  void add(const WireEvent& event) {
    if (event.is_results()) {
      add(summary_of(event));
    } else if (event.is_inputs()) {
      add(SpanKind::inputs, span_of(event));
    } else if (event.is_expired()) {
      add(SpanKind::expired, span_of(event));
    } else if (event.kind == wire::Event::STREAM) {
      covers_[{SpanKind::stream, event.plain.getStream().getIndex()}].widen(0, 0);
    } else if (event.kind == wire::Event::REJECTED) {
      covers_[{SpanKind::rejected, event.plain.getRejected().getStream()}].widen(0, 0);
    }
  }

  void add(SpanKind kind, const IdSpan& span) {
    covers_[{kind, span.partition.stream, span.partition.partition}].add(span.first, span.last);
  }

  void add(const ResultSummary& results) {
    covers_[{SpanKind::results, results.view}].widen(results.first_number, results.last_number);
    covers_[{SpanKind::times, results.view}].widen(ordered(results.first_time),
                                                   ordered(results.last_time));
    index.summary.result_count += results.count;
    for (const IdSpan& span : results.edges) add(SpanKind::edges, span);
  }

  EventWalker walker_;
  std::map<SegmentIndex::Key, Cover> covers_;  // of the open block
  std::uint64_t block_start_ = 0;              // 0 if none is open
  std::uint64_t position_;
};

Indexer::Indexer(SegmentIndex start) : state_(std::make_unique<State>(std::move(start))) {}
Indexer::~Indexer() = default;

void Indexer::add(const FramePtr& frame, std::uint64_t offset) {
  try {
    state_->add(frame, offset);
  } catch (const Error& error) {
    if (error.code() != Code::corrupt) throw;
    note_damage(fmt::format("frame {} is malformed: {}", frame->sequence, error.what()));
  }
}

void Indexer::note_damage(const std::string& damage) {
  if (state_->index.damage.empty()) state_->index.damage = damage;
}

const SegmentIndex& Indexer::index() {
  state_->close_block();
  return state_->index;
}

}  // namespace hw

#include "forward/lookup/result_cursor.hpp"

#include "forward/lookup/block_reader.hpp"
#include "forward/wire/event_parts.hpp"

namespace hw {

struct ResultCursor::Block {
  BlockReader reader;
  std::optional<WireEvent> event;
};

ResultCursorPtr ResultCursor::open(RunIndexPtr run, const Condition& condition) {
  return ResultCursorPtr(new ResultCursor(std::move(run), condition));
}

ResultCursor::ResultCursor(RunIndexPtr run, const Condition& condition)
    : run_(std::move(run)),
      condition_(condition),
      streams_(run_->namesakes(condition.key.stream)),
      inputs_(run_) {}

ResultCursor::~ResultCursor() = default;

const RowView* ResultCursor::next() {
  result_.reset();
  is_explained_ = false;
  while (block_ || open_next_block()) {
    if (!reading("a result", [&] { return find_in_block(); })) continue;
    const std::size_t row = next_in_batch_ - 1;
    return &result_.emplace(RowView{batch_.view, 0, batch_.numbers[row], batch_.times[row],
                                    batch_.columns.data(), row});
  }
  return nullptr;
}

const ExplanationCursor& ResultCursor::explain() {
  if (!result_) fail(Code::out_of_order, "the cursor is not at a result");
  if (is_explained_) return why_;
  if (!has_ancestry_) reading("a result", [&] { read_ancestry(); });
  for (; passed_by_why_ < next_in_batch_; ++passed_by_why_) why_.next();
  inputs_.locate(why_, position_);
  is_explained_ = true;
  return why_;
}

// Into a batch of its own, as the row that `next` gave must stay where it is.
void ResultCursor::read_ancestry() {
  read_results(*block_->event, run_->streams, kMaxResultLinks, Detail::ancestry, ancestry_);
  why_.open(ancestry_, &inputs_);
  passed_by_why_ = 0;
  has_ancestry_ = true;
}

bool ResultCursor::is_meant(std::uint32_t stream) const {
  return condition_.key.stream == kAnyView || std::ranges::binary_search(streams_, stream);
}

bool ResultCursor::may_hold(const SegmentIndex::Span& span) const {
  return span.key.kind == condition_.key.kind && span.key.partition == condition_.key.partition &&
         span.first <= condition_.last && condition_.first <= span.last &&
         is_meant(span.key.stream);
}

bool ResultCursor::may_hold(const ResultSummary& results) const {
  const auto has = [&](SegmentIndex::Key key, std::uint64_t first, std::uint64_t last) {
    return may_hold(SegmentIndex::Span{key, 0, first, last});
  };
  const auto has_edge = [&](const IdSpan& span) {
    return has({SpanKind::edges, span.partition.stream, span.partition.partition}, span.first,
               span.last);
  };
  return has({SpanKind::results, results.view}, results.first_number, results.last_number) ||
         has({SpanKind::times, results.view}, ordered(results.first_time),
             ordered(results.last_time)) ||
         std::ranges::any_of(results.edges, has_edge);
}

bool ResultCursor::meets(const Explanations& all, std::size_t result) const {
  const SegmentIndex::Key& key = condition_.key;
  if (key.kind == SpanKind::edges) {
    bool has_edge = false;
    for_each_partition(all, result, [&](std::uint32_t partition, auto numbers) {
      const PartitionId& id = all.partitions[partition];
      has_edge |= id.partition == key.partition && is_meant(id.stream) &&
                  std::ranges::binary_search(numbers, condition_.first);
    });
    return has_edge;
  }
  const std::uint64_t number =
      key.kind == SpanKind::times ? ordered(all.times[result]) : all.numbers[result];
  return condition_.first <= number && number <= condition_.last;
}

bool ResultCursor::open_next_block() {
  while (position_.segment < run_->segments.size()) {
    const RunIndex::IndexedSegment& segment = run_->segments[position_.segment];
    const auto& spans = segment.index->spans;
    while (next_span_ < spans.size() && !may_hold(spans[next_span_])) ++next_span_;
    if (next_span_ < spans.size()) {
      // A segment that cannot be opened is given up as a whole.
      std::size_t span = std::exchange(next_span_, spans.size());
      position_.block = spans[span].block;
      block_.reset(new Block{{segment, position_.block}});
      while (span < spans.size() && spans[span].block == position_.block) ++span;
      next_span_ = span;
      return true;
    }
    next_span_ = 0;
    const std::size_t finished = position_.segment++;
    if (condition_.first_segment <= finished && finished <= condition_.last_segment)
      report(segment.damage);
  }
  return false;
}

bool ResultCursor::find_in_block() {
  while (!find_in_batch()) {
    const auto& event = block_->event = block_->reader.next();
    if (!event) {
      report(std::exchange(block_, nullptr)->reader.damage());
      return false;
    }
    if (!event->is_results() || !may_hold(summary_of(*event))) continue;
    position_.event = block_->reader.position();
    has_ancestry_ = false;
    read_results(*event, run_->streams, kMaxResultLinks, Detail::rows, batch_);
    if (condition_.key.kind == SpanKind::edges) read_ancestry();
    next_in_batch_ = 0;
    batch_size_ = batch_.size;
  }
  return true;
}

bool ResultCursor::find_in_batch() {
  const Explanations& all = has_ancestry_ ? ancestry_ : batch_;
  while (next_in_batch_ < batch_size_) {
    if (meets(all, next_in_batch_++)) return true;
  }
  return false;
}

void ResultCursor::report(const std::string& damage) {
  if (damage.empty() || damage == reported_) return;
  reported_ = damage;
  fail(Code::corrupt,
       "some results may be lost: {}. The others can still be read; to have them all, restore the "
       "journal from a copy or run the query again",
       damage);
}

}  // namespace hw

#include "forward/lookup/result_cursor.hpp"

#include "forward/lookup/block_reader.hpp"
#include "forward/wire/event_parts.hpp"

namespace hw {
namespace {

using Condition = ResultCursor::Condition;

bool may_hold(const SegmentIndex::Span& span, const Condition& condition) {
  SegmentIndex::Key key = condition.key;
  if (key.stream == ResultCursor::kAnyView) key.stream = span.key.stream;
  return span.key == key && span.first <= condition.last && condition.first <= span.last;
}

bool has_edge(wire::Result::Reader result, const SegmentIndex::Key& key, std::uint64_t number) {
  for (const auto ids : result.getInputs()) {
    if (ids.getStream() != key.stream || ids.getPartition() != key.partition) continue;
    for (const auto range : ids.getRanges()) {
      if (number < range.getFirst()) break;
      const std::uint64_t distance = number - range.getFirst();
      const std::uint64_t stride = range.getStride();
      if (distance < stride * range.getCount() && distance % stride == 0) return true;
    }
  }
  return false;
}

bool meets(wire::Result::Reader result, const Condition& condition) {
  const SegmentIndex::Key& key = condition.key;
  if (key.kind == SpanKind::edges) return has_edge(result, key, condition.first);
  const auto row = result.getRow();
  const std::uint64_t number =
      key.kind == SpanKind::times ? ordered(row.getTime()) : result.getNumber();
  return (key.stream == ResultCursor::kAnyView || key.stream == row.getView()) &&
         condition.first <= number && number <= condition.last;
}

}  // namespace

ResultCursor::ResultCursor(RunIndexPtr run, const Condition& condition)
    : run_(std::move(run)), condition_(condition), inputs_(run_) {}

ResultCursor::ResultCursor(ResultCursor&&) noexcept = default;
ResultCursor::~ResultCursor() = default;

const Trace* ResultCursor::next() {
  has_result_ = is_explained_ = false;
  while (!has_result_ && (reader_ || open_next_block())) {
    has_result_ = reading("a result", [&] { return find_in_block(); });
  }
  return has_result_ ? &trace_ : nullptr;
}

const Trace& ResultCursor::explain() {
  if (!has_result_) fail(Code::out_of_order, "the cursor is not at a result");
  if (!is_explained_) inputs_.add_rows(trace_, position_);
  is_explained_ = true;
  return trace_;
}

bool ResultCursor::open_next_block() {
  while (position_.segment < run_->segments.size()) {
    const RunIndex::IndexedSegment& segment = run_->segments[position_.segment];
    const auto& spans = segment.index->spans;
    while (next_span_ < spans.size() && !may_hold(spans[next_span_], condition_)) ++next_span_;
    if (next_span_ < spans.size()) {
      // A segment that cannot be opened is given up as a whole.
      std::size_t span = std::exchange(next_span_, spans.size());
      position_.block = spans[span].block;
      reader_ = std::make_unique<BlockReader>(segment, position_.block);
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
  while (const auto event = reader_->next()) {
    if (!event->isResult()) continue;
    const auto result = event->getResult();
    if (!meets(result, condition_)) continue;
    read_trace(result, run_->streams, kMaxResultLinks, trace_);
    return true;
  }
  report(std::exchange(reader_, nullptr)->damage());
  return false;
}

void ResultCursor::report(const std::string& damage) {
  if (damage.empty() || damage == reported_) return;
  reported_ = damage;
  fail(Code::corrupt, "some results may be lost: {}", damage);
}

}  // namespace hw

#include "forward/journal/journal_cursor.hpp"

#include <algorithm>

#include "forward/journal/stream_copies.hpp"
#include "forward/journal/sync_marks.hpp"
#include "forward/live/frame_order.hpp"
#include "runtime/base/error.hpp"

namespace hw {

JournalCursor::JournalCursor(std::string directory, const StartPosition& start)
    : directory_(std::move(directory)), start_(start) {}

Delivery JournalCursor::next() {
  if (!ready_.empty()) return take_ready();
  if (has_ended_ || (!reader_ && !open_first())) return {};
  for (;;) {
    if (auto record = reader_->next(); record.frame) return deliver(std::move(record));

    // A segment is complete once the writer has left it, which it may have done since that read.
    const bool is_written = has_writer(directory_);
    const auto segments = list_segments(directory_);
    const Segment& current = reader_->segment();
    const auto later = std::ranges::upper_bound(segments, current.number, {}, &Segment::number);
    if (is_written && later == segments.end()) return {};
    if (auto record = reader_->next(); record.frame) return deliver(std::move(record));

    const SegmentReader::Tail tail = reader_->tail();
    const auto following = std::ranges::find(later, segments.end(), current.run, &Segment::run);
    if (following != segments.end()) {
      auto reader = SegmentReader::open(*following);
      if (!reader) continue;
      note(tail.damage);
      reader_ = std::move(reader);
      has_restated_streams_ = false;
      continue;
    }
    if (!tail.is_torn && !std::exchange(has_noted_tail_, true)) note(tail.damage);
    if (!damage_.empty()) return {nullptr, std::exchange(damage_, {})};
    fail_without_end(tail);
  }
}

void JournalCursor::fail_without_end(const SegmentReader::Tail& tail) const {
  const Segment& last = reader_->segment();
  const std::uint64_t next = std::max(next_sequence_, last.first_sequence);
  const std::uint64_t synced = read_sync_mark(directory_, last.run);
  fail(Code::io, "run {} in {} has no end: {}{}", last.run.hex(), directory_,
       synced > next ? describe_cut(last, next, synced) : "its writer stopped or died",
       tail.is_torn ? fmt::format(", leaving a torn tail of {} bytes in {}", tail.bytes, last.path)
                    : "");
}

bool JournalCursor::open_first() {
  while (!reader_) {
    const auto segments = list_segments(directory_);
    if (segments.empty()) return false;
    const RunId run = start_.run.value_or(segments.back().run);
    const Segment* first = nullptr;
    for (const Segment& segment : segments) {
      if (segment.run != run) continue;
      if (first == nullptr || start_.now || segment.first_sequence <= start_.sequence) {
        first = &segment;
      }
    }
    if (first == nullptr) {
      fail(Code::not_found, "the journal {} has no run {}", directory_, run.hex());
    }
    reader_ = SegmentReader::open(*first);
  }
  return true;
}

Delivery JournalCursor::deliver(SegmentReader::Record record) {
  note(record.damage);
  const Frame& frame = *record.frame;
  has_ended_ = frame.is_end;
  next_sequence_ = frame.sequence + (frame.is_snapshot ? 0 : 1);
  if (!record.damage.empty() && !is_entry_point(frame) &&
      !std::exchange(has_restated_streams_, true)) {
    const std::vector<FramePtr> parts = restate_streams(reader_->segment(), frame);
    ready_.assign(parts.begin(), parts.end());
  }
  ready_.push_back(std::move(record.frame));
  return take_ready();
}

Delivery JournalCursor::take_ready() {
  Delivery delivery{std::move(ready_.front()), std::exchange(damage_, {})};
  ready_.pop_front();
  return delivery;
}

void JournalCursor::note(const std::string& damage) {
  if (!damage.empty() && !damage_.empty()) damage_ += "; ";
  damage_ += damage;
}

}  // namespace hw

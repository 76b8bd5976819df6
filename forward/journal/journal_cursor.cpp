#include "forward/journal/journal_cursor.hpp"

#include <algorithm>

#include "runtime/base/error.hpp"

namespace hw {

JournalCursor::JournalCursor(std::string directory, const StartPosition& start)
    : directory_(std::move(directory)), start_(start) {}

Delivery JournalCursor::next() {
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
      continue;
    }
    if (!tail.is_torn && !std::exchange(has_noted_tail_, true)) note(tail.damage);
    if (!damage_.empty()) return {nullptr, std::exchange(damage_, {})};
    fail(Code::io, "run {} in {} has no end: its writer stopped or died{}", current.run.hex(),
         directory_,
         tail.is_torn
             ? fmt::format(", leaving a torn tail of {} bytes in {}", tail.bytes, current.path)
             : "");
  }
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
  has_ended_ = record.frame->is_end;
  return {std::move(record.frame), std::exchange(damage_, {})};
}

void JournalCursor::note(const std::string& damage) {
  if (!damage.empty() && !damage_.empty()) damage_ += "; ";
  damage_ += damage;
}

}  // namespace hw

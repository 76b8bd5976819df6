#include "forward/journal/resumption.hpp"

#include "forward/journal/segment_reader.hpp"
#include "forward/journal/stream_copies.hpp"
#include "forward/journal/sync_marks.hpp"
#include "forward/live/frame_order.hpp"
#include "runtime/base/error.hpp"

namespace hw {
namespace {

// Frames that were lost before the checkpoint only leave the live inputs in doubt: the pipeline
// announces again those that it still needs, and expires those that it does not hold. A subscriber
// that had the lost frames would take that for corruption. So the run then leaves out one sequence
// number, which gives every subscriber a gap and a snapshot.
class TailReader {
 public:
  TailReader(const std::string& directory, std::uint64_t from)
      : directory_(directory), from_(from) {}

  void read(const Segment& segment, bool is_last) {
    auto reader = SegmentReader::open(segment);
    if (!reader) refuse(segment.path + " is gone");
    if (next_ == 0) next_ = segment.first_sequence;
    bool has_restated = false;
    std::uint64_t sound_end = sizeof(SegmentHeader);
    for (SegmentReader::Record record; (record = reader->next()).frame;) {
      note_damage(record.damage, segment, sound_end);
      sound_end = record.end();
      check_nothing_later_is_lost(*record.frame);
      if (!record.damage.empty() && !std::exchange(has_restated, true)) {
        for (const FramePtr& part : restate_streams(segment, *record.frame)) take(part);
      }
      take(record.frame);
    }
    const SegmentReader::Tail tail = reader->tail();
    if (tail.bytes == 0) return;
    // A damaged size can make the last frame before the checkpoint look torn.
    if (!is_last || (next_ < from_ && (!tail.is_torn || next_ + 1 == from_))) {
      return note_damage(tail.damage, segment, sound_end);
    }
    add_notice(fmt::format("left out a torn tail of {} bytes in {}", tail.bytes, segment.path));
  }

  Resumption finish(const Segment& last) {
    if (!order_.run() && from_ == 1) return std::move(found_);
    const bool is_in_doubt = !order_.has_ended() && (!order_.in_step() || next_ < from_);
    if (is_in_doubt && first_damage_.empty()) refuse("the journal ends before it");
    if (!first_damage_.empty()) {
      add_notice(first_damage_ + "; the run goes on, and only what was written there is lost");
    }
    found_.next_sequence = is_in_doubt ? std::max(next_, from_) + 1 : next_;
    if (const auto synced = read_sync_mark(directory_, last.run); synced > found_.next_sequence) {
      add_notice(describe_cut(last, next_, synced) + "; the run goes on from there");
    }
    fill_tail(found_.journal_tail);
    if (!order_.has_ended())
      found_.opening_frames = graph_.snapshot(last.run, found_.next_sequence);
    return std::move(found_);
  }

 private:
  [[noreturn]] void refuse(std::string_view reason, std::string_view other_way = {}) const {
    fail(Code::corrupt,
         "cannot go on from the checkpoint at frame {} of {}: {}. Restore the journal from a copy, "
         "{}or start a new run in the same directory (leave out --resume)",
         from_, directory_, reason, other_way);
  }

  void add_notice(const std::string& notice) {
    found_.notice += (found_.notice.empty() ? "" : "; ") + notice;
  }

  void note_damage(const std::string& damage, const Segment& segment, std::uint64_t sound_end) {
    if (damage.empty() || !damage_.empty()) return;
    damage_ = damage;
    if (first_damage_.empty()) first_damage_ = damage;
    way_past_damage_ = fmt::format(
        "or cut {} to {} bytes and delete any later segments to have the rest made again, ",
        segment.path, sound_end);
  }

  void check_nothing_later_is_lost(const Frame& frame) {
    const std::uint64_t needed = std::max(next_, from_);
    if (!order_.run() && next_ > from_) refuse("what followed it has been deleted");
    const bool was_left_out = frame.is_snapshot && frame.sequence == needed + 1 && order_.run() &&
                              (order_.is_salvaging() || next_ < from_);
    if (frame.sequence <= needed || (was_left_out && damage_.empty())) return;
    if (!damage_.empty()) refuse(damage_, way_past_damage_);
    refuse(fmt::format("frames {} to {} are missing", next_, frame.sequence - 1));
  }

  // The fragments of an event that was cut short keep their numbers, as a subscriber may have had
  // them. Every reader drops them when another event begins.
  void take(const FramePtr& frame) {
    const FrameOrder::Verdict verdict = order_.admit(*frame, !std::exchange(damage_, {}).empty());
    if (order_.run()) next_ = order_.next();
    if (verdict.forget_inputs) graph_.forget_inputs();
    if (!verdict.take) return;
    if (frame->is_end) found_.opening_frames = {frame};
    for (bool is_open = false;;) {
      try {
        if (!std::exchange(is_open, true)) graph_.open(frame);
        const Event* event = graph_.decoder().next();
        if (event == nullptr) return;
        if (!graph_.apply(*event) && !order_.is_salvaging()) {
          refuse("its inputs and expiries do not add up");
        }
        if (!frame->is_snapshot && frame->sequence >= from_) note(*event);
      } catch (const Error& error) {
        if (error.code() != Code::corrupt || !order_.is_salvaging()) throw;
      }
    }
  }

  void note(const Event& event) {
    if (event.kind == Event::Kind::calls) found_.journal_tail.calls += event.message;
    if (event.kind == Event::Kind::expired) expired_.push_back(event.expired);
    if (event.kind != Event::Kind::result) return;
    const ResultSummary summary = graph_.decoder().summarize_results();
    found_.journal_tail.results[summary.view] = summary.last_number;
  }

  void fill_tail(JournalTail& tail) {
    tail.live.reserve(graph_.inputs().size());
    for (const Ids& ids : graph_.inputs().list()) {
      ids.for_each([&](const InputId& id) { tail.live.push_back(id); });
    }
    tail.rejected = graph_.rejections();
    tail.watermark = graph_.watermark();
    tail.has_ended = order_.has_ended();
    tail.for_each_expired = [all = std::move(expired_)](const auto& visit) {
      for (const Ids& ids : all) ids.for_each(visit);
    };
  }

  const std::string& directory_;
  const std::uint64_t from_;
  FrameOrder order_;
  std::uint64_t next_ = 0;  // the frame that should come next
  LiveGraph graph_;
  std::vector<Ids> expired_;
  Resumption found_;

  std::string first_damage_;
  std::string damage_;  // since the last frame
  std::string way_past_damage_;
};

}  // namespace

Resumption read_resumption(const std::string& directory, const FeedPosition& position) {
  const RunId run{position.run};
  TailReader reader(directory, position.sequence);
  std::vector<Segment> segments = list_segments(directory);
  std::erase_if(segments, [&](const Segment& segment) { return segment.run != run; });
  if (segments.empty() && position.sequence > 1) {
    fail(Code::not_found, "the journal {} does not have the checkpoint's run, {}", directory,
         run.hex());
  }
  if (segments.empty()) return {};
  // Not one that starts at the position itself, if there is a choice: its snapshot may be torn.
  std::size_t first = 0;
  while (first + 1 < segments.size() && segments[first + 1].first_sequence < position.sequence) {
    ++first;
  }
  for (std::size_t i = first; i < segments.size(); ++i) {
    reader.read(segments[i], i + 1 == segments.size());
  }
  Resumption found = reader.finish(segments.back());
  if (const auto latest = latest_run(directory); found.next_sequence > 1 && latest != run) {
    fail(Code::out_of_order, "run {} cannot go on, as run {} has followed it in {}", run.hex(),
         latest.value_or(run).hex(), directory);
  }
  return found;
}

std::optional<RunId> latest_run(const std::string& directory) {
  const std::vector<Segment> segments = list_segments(directory);
  for (auto segment = segments.rbegin(); segment != segments.rend(); ++segment) {
    auto reader = SegmentReader::open(*segment);
    if (reader && reader->next().frame) return segment->run;
  }
  return std::nullopt;
}

}  // namespace hw

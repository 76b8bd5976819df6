#include "forward/journal/resumption.hpp"

#include "forward/journal/segment_reader.hpp"
#include "forward/live/frame_order.hpp"
#include "runtime/base/error.hpp"

namespace hw {
namespace {

class TailReader {
 public:
  TailReader(const std::string& directory, std::uint64_t from)
      : directory_(directory), from_(from) {}

  void read(const Segment& segment, bool is_last) {
    auto reader = SegmentReader::open(segment);
    if (!reader) refuse(segment.path + " is gone");
    for (SegmentReader::Record record; (record = reader->next()).frame;) {
      if (!record.damage.empty()) refuse(record.damage);
      take(record.frame);
    }
    const SegmentReader::Tail tail = reader->tail();
    if (tail.bytes == 0) return;
    if (!is_last) refuse(tail.damage);
    found_.notice = fmt::format("left out a torn tail of {} bytes in {}", tail.bytes, segment.path);
  }

  Resumption finish() {
    if (!order_.run() && from_ == 1) return std::move(found_);
    if (!order_.in_step() || order_.next() < from_) refuse("the journal ends before it");
    JournalTail& journal_tail = found_.journal_tail;
    graph_.inputs().for_each([&](const InputId& id, auto) { journal_tail.live.push_back(id); });
    journal_tail.rejected = graph_.rejections();
    journal_tail.watermark = graph_.watermark();
    journal_tail.has_ended = order_.has_ended();
    journal_tail.for_each_expired = [all = std::move(expired_)](const auto& visit) {
      for (const Ids& ids : all) {
        ids.for_each([&](std::uint64_t number) { visit({ids.stream, ids.partition, number}); });
      }
    };
    found_.next_sequence = order_.next();
    if (!order_.has_ended()) found_.opening_frames = graph_.snapshot(*order_.run(), order_.next());
    return std::move(found_);
  }

  [[noreturn]] void refuse(std::string_view reason) const {
    fail(Code::corrupt, "cannot go on from the checkpoint at frame {} of {}: {}", from_, directory_,
         reason);
  }

 private:
  // The fragments of an event that was cut short keep their numbers, as a subscriber may have had
  // them. Every reader drops them when another event begins.
  void take(const FramePtr& frame) {
    if (!order_.run() && frame->sequence > from_) refuse("what followed it has been deleted");
    const FrameOrder::Verdict verdict = order_.admit(*frame);
    if (!verdict.gap.empty()) refuse(verdict.gap);
    if (verdict.forget_inputs) graph_.forget_inputs();
    if (!verdict.take) return;
    if (frame->is_end) found_.opening_frames = {frame};
    graph_.open(frame);
    while (const Event* event = graph_.decoder().next()) {
      if (!graph_.apply(*event)) refuse("its inputs and expiries do not add up");
      if (!frame->is_snapshot && frame->sequence >= from_) note(*event);
    }
  }

  void note(const Event& event) {
    if (event.kind == Event::Kind::calls) found_.journal_tail.calls += event.message;
    if (event.kind == Event::Kind::expired) expired_.push_back(event.expired);
    if (event.kind != Event::Kind::result) return;
    graph_.decoder().read_result(trace_, graph_.inputs().size());
    found_.journal_tail.results[trace_.result.view->index] = trace_.number;
  }

  const std::string& directory_;
  const std::uint64_t from_;
  FrameOrder order_;
  LiveGraph graph_;
  Trace trace_;
  std::vector<Ids> expired_;
  Resumption found_;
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
  // Not one that starts at the position itself, if there is a choice: its snapshot may be torn.
  std::size_t first = 0;
  while (first + 1 < segments.size() && segments[first + 1].first_sequence < position.sequence) {
    ++first;
  }
  for (std::size_t i = first; i < segments.size(); ++i) {
    reader.read(segments[i], i + 1 == segments.size());
  }
  Resumption found = reader.finish();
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

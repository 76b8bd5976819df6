#include "forward/wire/downgrader.hpp"

#include <deque>

#include "forward/packing/packed_inputs.hpp"
#include "forward/wire/event_parts.hpp"
#include "forward/wire/fragments.hpp"
#include "forward/wire/input_encoder.hpp"
#include "forward/wire/result_encoder.hpp"
#include "runtime/base/log.hpp"

namespace hw {
namespace {

constexpr std::size_t kMostFrameWords = kMaxFrameBytes / kWordBytes - 1;
constexpr std::size_t kEventWords = capnp::sizeInWords<wire::Event>();

void check_room(bool has_room) {
  if (!has_room) fail(Code::corrupt, "a frame of version 2 has more than version 1 has room for");
}

}  // namespace

class Downgrader::State {
 public:
  void put(const FramePtr& frame) {
    const bool is_next = frame->run == run_ && frame->sequence == first_ + held_;
    if (!is_next || !frame->is_packed_fragment || !frame->continues_event) give_up_result(is_next);
    if (frame->version == kPlainVersion) return ready_.push_back(frame);
    const bool had_gap = std::exchange(has_gap, true);
    const bool is_sent = reading("a frame", [&] {
      if (frame->is_packed_fragment) return add_fragment(frame);
      ready_.push_back(convert(frame));
      return true;
    });
    has_gap = had_gap || !is_sent;
  }

  FramePtr next() {
    if (!ready_.empty()) {
      FramePtr frame = std::move(ready_.front());
      ready_.pop_front();
      return frame;
    }
    if (result_.empty()) return nullptr;
    NewMessage message(kFrameHeaderWords);
    pieces_.write(pieces_sent_, start_frame(message, run_, first_ + pieces_sent_).initFragment());
    if (++pieces_sent_ == pieces_.count()) result_ = {};
    return read_frame(serialize(message));
  }

  bool has_gap = false;

 private:
  // A restart can leave a result unfinished. Its frames keep their numbers, and say nothing.
  void give_up_result(bool is_followed) {
    const std::uint64_t end = first_ + std::exchange(held_, 0);
    for (std::uint64_t sequence = first_; is_followed && sequence < end; ++sequence) {
      NewMessage message(kFrameHeaderWords);
      start_frame(message, run_, sequence).initEvents(0);
      ready_.push_back(read_frame(serialize(message)));
    }
  }

  // False if the result is left out.
  bool add_fragment(const FramePtr& frame) {
    if (held_++ == 0) {
      run_ = frame->run;
      first_ = frame->sequence;
    }
    if (!walker_.open(frame) || (held_ == 1 && frame->continues_event)) {
      give_up_result(true);
      return true;
    }
    const auto event = walker_.next();
    if (!event) return true;
    const std::size_t frames = std::exchange(held_, 0);
    const bool fits = (summary_of(*event).flags & ResultSummary::kBeyondVersion1) == 0;
    if (fits) {
      encode_alone(*event->packed, frames);
    } else {
      log(LogLevel::warning,
          "a reader of version 1 gets a gap for frames {} to {}, whose result is too large for it",
          first_, first_ + frames - 1);
    }
    walker_ = {};
    return fits;
  }

  void encode_alone(std::string_view event, std::size_t frames) {
    unpack(event);
    const std::size_t words = sizer_.next(0).words;
    check_room(batch_.size == 1 && words <= ResultSizer::kMostWords &&
               fewest_fragments(words * kWordBytes) <= frames);
    Words message;
    message.resize(words, 0);
    {
      capnp::FlatMessageBuilder builder({reinterpret_cast<capnp::word*>(&message[1]), words - 1});
      encoder_.write_next(builder.initRoot<wire::Event>());
    }
    batch_.shrink();
    pieces_ = Fragments::evenly(view_of(message), frames);
    check_room(pieces_.total <= kMaxEventBytes);
    // The stream framing of one segment, which takes in the padding.
    message[0] = (pieces_.total / kWordBytes - 1) << 32;
    result_ = std::move(message);
    pieces_sent_ = 0;
  }

  FramePtr convert(const FramePtr& frame) {
    if (frame->is_heartbeat) return make_heartbeat(frame->run, frame->sequence);
    std::vector<WireEvent> events;
    std::size_t count = 0;
    for (walker_.open(frame); const auto event = walker_.next();) {
      count += event->kind == wire::Event::PACKED_RESULTS ? summary_of(*event).count : 1;
      check_room(kFrameHeaderWords + count * kEventWords <= kMostFrameWords);
      events.push_back(*event);
    }
    scratch_.resize(kMostFrameWords, 0);
    NewMessage message(scratch_);
    auto root = start_frame(message, frame->run, frame->sequence);
    if (frame->is_snapshot) {
      root.initSnapshot().setIndex(frame->part);
      root.getSnapshot().setLast(frame->is_last_part);
    }
    auto list = root.initEvents(count);
    unsigned position = 0;
    for (const WireEvent& event : events) write(event, message, list, position);
    return read_frame(serialize(message));
  }

  void write(const WireEvent& event, NewMessage& message, capnp::List<wire::Event>::Builder list,
             unsigned& position) {
    const auto need = [&](std::size_t words) {
      check_room(message.sizeInWords() + words <= kMostFrameWords);
    };
    if (!event.packed) {
      need(event.plain.totalSize().wordCount);
      list.setWithCaveats(position++, event.plain);
    } else if (event.is_inputs()) {
      const Columns cells = unpack_inputs(*event.packed, ids_);
      need(inputs_.prepare(ids_.partition, ids_.ranges, cells.views()));
      inputs_.write_inputs(list[position++]);
    } else if (event.is_expired()) {
      ArrayReader from(*event.packed);
      unpack_ids(from, ids_);
      need(inputs_.prepare(ids_.partition, ids_.ranges));
      inputs_.write_expired(list[position++]);
    } else {
      unpack(*event.packed);
      for (std::size_t result = 0; result < batch_.size; ++result) {
        need(sizer_.next(0).words);
        encoder_.write_next(list[position++]);
      }
    }
  }

  // Version 1 needs no more of a view than its index, and the types that the event gives.
  void unpack(std::string_view event) {
    views_.clear();
    const auto make_view = [&](std::uint32_t index, std::span<const Type> types) -> const Stream& {
      Stream& view = views_.emplace_back(Stream{.index = index});
      for (const Type type : types) view.columns.push_back({{}, type});
      return view;
    };
    unpack_results(event, make_view, Detail::ancestry, batch_);
    sizer_.open(batch_);
    encoder_.open(batch_);
  }

  EventWalker walker_;
  std::deque<FramePtr> ready_;

  // A result in fragments: so many of its frames have come, or else it is being given.
  RunId run_;
  std::uint64_t first_ = 0;
  std::uint64_t held_ = 0;
  Words result_;
  Fragments pieces_;
  std::size_t pieces_sent_ = 0;

  Words scratch_;
  Ids ids_;
  InputEncoder inputs_;
  std::deque<Stream> views_;
  ResultBatch batch_;
  ResultSizer sizer_;
  ResultEncoder encoder_;
};

Downgrader::Downgrader() : state_(std::make_unique<State>()) {}
Downgrader::Downgrader(Downgrader&&) noexcept = default;
Downgrader::~Downgrader() = default;

void Downgrader::put(const FramePtr& frame) { state_->put(frame); }
FramePtr Downgrader::next() { return state_->next(); }
bool Downgrader::take_gap() { return std::exchange(state_->has_gap, false); }

}  // namespace hw

#include "forward/live/follower.hpp"

#include "runtime/base/error.hpp"

namespace hw {

Follower::Follower(Results results, std::uint64_t wanted)
    : results_(results), order_(wanted), graph_(std::make_unique<LiveGraph>()) {}

bool Follower::put(const FramePtr& frame, const std::string& damage) {
  FrameOrder::Verdict verdict;
  if (frame) verdict = order_.admit(*frame, !damage.empty());
  if (!damage.empty() || !verdict.gap.empty()) {
    const char* joint = damage.empty() || verdict.gap.empty() ? "" : "; ";
    queue_gap(damage + joint + verdict.gap, verdict.missed);
  }
  if (verdict.new_run) graph_ = std::make_unique<LiveGraph>();
  if (verdict.forget_inputs) graph_->forget_inputs();
  if (verdict.snapshot_before) queue_snapshot();
  if (!verdict.take) return false;

  // Expiries that were lost to damage are made up for: at the end nothing is live.
  if (frame->is_end && order_.is_salvaging() && graph_->inputs().size() > 0) {
    graph_->forget_inputs();
    queue_snapshot();
  }
  frame_ = frame;
  snapshot_after_ = verdict.snapshot_after;
  in_event_ = frame->pieces_to_come > 0;
  return true;
}

const Event* Follower::next() {
  if (expiring_ != nullptr) graph_->apply(*std::exchange(expiring_, nullptr));
  while (made_.empty() && frame_) {
    try {
      if (const Event* event = next_in_frame()) return event;
    } catch (const Error& error) {
      if (error.code() == Code::corrupt && order_.is_salvaging()) {
        ++unreadable_;
        continue;
      }
      const std::uint64_t sequence = frame_->sequence;
      give_up_frame();
      fail(error.code(), "frame {}: {}", sequence, error.what());
    } catch (const std::bad_alloc&) {
      give_up_frame();
      throw;
    }
  }
  if (made_.empty()) return nullptr;
  given_ = std::move(made_.front());
  made_.pop_front();
  return &given_;
}

void Follower::give_up_frame() {
  const std::uint64_t sequence = std::exchange(frame_, nullptr)->sequence;
  is_open_ = has_batch_ = false;
  order_.lose_step();
  queue_gap(fmt::format("frame {} could not be read", sequence), 1);
}

void Follower::skip() {
  while (next() != nullptr) {
  }
}

const Event* Follower::next_in_frame() {
  const bool is_wanted = results_ == Results::explain || !frame_->is_packed_fragment;
  if (is_wanted && !std::exchange(is_open_, true)) graph_->open(frame_);
  while (is_wanted) {
    if (has_batch_ && next_result()) return &(given_ = {.kind = Event::Kind::result});
    const Event* event = graph_->decoder().next();
    if (event == nullptr) break;
    if (accept(*event)) return expiring_ != nullptr ? expiring_ : event;
  }
  if (unreadable_ > 0) {
    queue_gap(fmt::format("{} events of frame {} depend on what was damaged",
                          std::exchange(unreadable_, 0), frame_->sequence),
              0);
  }
  if (snapshot_after_) queue_snapshot();
  frame_.reset();
  is_open_ = false;
  return nullptr;
}

// Returns whether to pass the event on.
bool Follower::accept(const Event& event) {
  if (event.kind == Event::Kind::calls) return false;
  if (event.kind == Event::Kind::result) {
    if (results_ == Results::skip || frame_->is_snapshot) return false;
    graph_->decoder().read_results(batch_, graph_->inputs().size());
    cursor_.open(batch_, this);
    has_batch_ = true;
    return false;
  }
  // Unpacking checks the cells, so that malformed ones are refused with their own frame.
  if (event.kind == Event::Kind::inputs) cells_.columns(event.inputs);
  if (event.kind == Event::Kind::expired && results_ == Results::explain && !frame_->is_snapshot) {
    return accept_expiry(event);
  }
  if (!graph_->apply(event) && !order_.is_salvaging()) {
    fail(Code::corrupt, "an input is announced while live, or expires while not");
  }
  return !frame_->is_snapshot || event.kind == Event::Kind::stream;
}

bool Follower::accept_expiry(const Event& event) {
  if (!order_.is_salvaging()) {
    event.expired.for_each([&](const InputId& id) { require_live(id, "an expiry"); });
    expiring_ = &event;
    return true;
  }
  Ids known{event.expired.partition};
  event.expired.for_each([&](const InputId& id) {
    if (graph_->inputs().contains(id)) known.append(id.number);
  });
  if (known.count == 0) return false;
  given_ = {.kind = Event::Kind::expired, .expired = std::move(known)};
  expiring_ = &given_;
  return true;
}

// After it throws, it goes on with the result after.
bool Follower::next_result() {
  has_batch_ = cursor_.next();
  if (!has_batch_) {
    batch_.shrink();
    return false;
  }
  for (const ExplanationCursor::InputRun& run : cursor_.input_runs()) {
    for (const std::uint64_t number : run.numbers) {
      require_live({run.table->index, run.partition, number}, "a result");
    }
  }
  return true;
}

void Follower::require_live(const InputId& id, std::string_view use) const {
  if (graph_->inputs().contains(id)) return;
  fail(Code::corrupt, "{} names input {} of {}, which is not live", use, id.number,
       graph_->streams()[id.stream]->name);
}

std::vector<Ids> Follower::inputs_of(const Event& event) const {
  if (event.kind == Event::Kind::snapshot) return graph_->inputs().list();
  return {event.kind == Event::Kind::inputs ? event.inputs->ids() : event.expired};
}

RowView Follower::find(const InputId& id) {
  const LiveInputs::Row found = graph_->inputs().find(id);
  RowView row = cells_.row(*found.block, found.row, id.number);
  row.stream = &table(id.stream);  // a block that was compacted has a copy
  return row;
}

void Follower::queue_gap(std::string message, std::uint64_t count) {
  made_.push_back({.kind = Event::Kind::gap, .count = count, .message = std::move(message)});
}

void Follower::queue_snapshot() {
  made_.push_back({.kind = Event::Kind::snapshot});
  for (const auto& [key, count] : graph_->rejections()) {
    made_.push_back({.kind = Event::Kind::rejected,
                     .stream = graph_->streams()[key.first].get(),
                     .reason = key.second,
                     .count = count});
  }
  made_.insert(made_.end(), graph_->restarts().begin(), graph_->restarts().end());
  if (graph_->watermark() != kNoTime) {
    made_.push_back({.kind = Event::Kind::watermark, .time = graph_->watermark()});
  }
}

}  // namespace hw

#include "forward/live/follower.hpp"

#include "forward/wire/ids.hpp"
#include "runtime/base/error.hpp"

namespace hw {
namespace {

LiveInputs::Row must_be_live(const LiveGraph& graph, const InputId& id, std::string_view use) {
  const LiveInputs::Row row = graph.inputs().find(id);
  if (row.block != nullptr) return row;
  fail(Code::corrupt, "{} names input {} of {}, which is not live", use, id.number,
       graph.streams()[id.stream]->name);
}

}  // namespace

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
  is_open_ = false;
  order_.lose_step();
  queue_gap(fmt::format("frame {} could not be read", sequence), 1);
}

void Follower::skip() {
  while (next() != nullptr) {
  }
}

const Event* Follower::next_in_frame() {
  if (!std::exchange(is_open_, true)) graph_->open(frame_);
  while (const Event* event = graph_->decoder().next()) {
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
    explain();
    return true;
  }
  if (event.kind == Event::Kind::expired && results_ == Results::explain && !frame_->is_snapshot) {
    return accept_expiry(event);
  }
  if (!graph_->apply(event) && !order_.is_salvaging()) {
    fail(Code::corrupt, "an input is announced while live, or expires while not");
  }
  return !frame_->is_snapshot || event.kind == Event::Kind::stream;
}

bool Follower::accept_expiry(const Event& event) {
  const Ids& ids = event.expired;
  std::vector<std::uint64_t> known;
  ids.for_each([&](std::uint64_t number) {
    const InputId id{ids.stream, ids.partition, number};
    if (!order_.is_salvaging()) {
      must_be_live(*graph_, id, "an expiry");
    } else if (graph_->inputs().find(id).block != nullptr) {
      known.push_back(number);
    }
  });
  if (!order_.is_salvaging()) {
    expiring_ = &event;
    return true;
  }
  if (known.empty()) return false;
  Event part{.kind = Event::Kind::expired,
             .expired = {ids.stream, ids.partition, {}, known.size()}};
  pack_ranges(
      known.size(), [&](std::size_t i) { return known[i]; }, part.expired.ranges);
  given_ = std::move(part);
  expiring_ = &given_;
  return true;
}

void Follower::explain() {
  graph_->decoder().read_result(trace_, graph_->inputs().size());
  for (const InputId& id : trace_.inputs) {
    const LiveInputs::Row row = must_be_live(*graph_, id, "a result");
    const InputBlock& block = **row.block;
    const Trace::Slice values{static_cast<std::uint32_t>(trace_.values.size()),
                              static_cast<std::uint32_t>(block.columns.size())};
    for (const PackedCells& column : block.columns)
      trace_.values.push_back(column.value(row.place));
    trace_.input_rows.push_back({block.table.get(), block.time(row.place), values});
  }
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

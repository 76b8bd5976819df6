#pragma once

#include <deque>
#include <memory>
#include <string>

#include "forward/live/frame_order.hpp"
#include "forward/live/live_graph.hpp"

namespace hw {

// Turns untrusted frames, as they come, into events that keep the feed's rules: no result has an
// edge to an input that is not live. It needs no thread or socket and is cheap to make.
//
//   follower.put(read_frame(bytes));
//   while (const Event* event = follower.next()) { ... }
//
// What breaks the rules throws Code::corrupt. A gap follows, and a snapshot puts it back in step.
class Follower final : public InputLookup {
 public:
  enum class Results { explain, skip };

  explicit Follower(Results results = Results::explain, std::uint64_t wanted = 0);

  // Call it only once next() has given NULL. `damage` says what was wrong with a journal before
  // the frame, which may then be NULL. Returns whether the frame was of use.
  bool put(const FramePtr& frame, const std::string& damage = {});
  // Borrowed until the next call. While an `expired` event is, its inputs are still in graph().
  const Event* next();
  // Reads to the end of the frame, for the sake of graph().
  void skip();

  // Stands at the result of the `result` event just given.
  const ExplanationCursor& explanation() const { return cursor_; }
  // Of the `inputs`, `expired` or `snapshot` event just given.
  std::vector<Ids> inputs_of(const Event& event) const;
  // The input must be live.
  RowView find(const InputId& id) override;
  const Stream& table(std::uint32_t index) override { return *graph_->streams()[index]; }

  const LiveGraph& graph() const { return *graph_; }
  const FrameOrder& order() const { return order_; }
  // Whether graph() is exactly what stands before frame order().next().
  bool can_snapshot() const { return order_.in_step() && !order_.has_ended() && !in_event_; }

 private:
  const Event* next_in_frame();
  void give_up_frame();
  bool accept(const Event& event);
  bool accept_expiry(const Event& event);
  bool next_result();
  void require_live(const InputId& id, std::string_view use) const;
  void queue_gap(std::string message, std::uint64_t count);
  void queue_snapshot();

  Results results_;
  FrameOrder order_;
  std::unique_ptr<LiveGraph> graph_;
  CellCache cells_;

  // Those of one event, while they are being given.
  ResultBatch batch_;
  ExplanationCursor cursor_;
  bool has_batch_ = false;

  FramePtr frame_;
  bool is_open_ = false;
  bool snapshot_after_ = false;
  bool in_event_ = false;
  std::uint64_t unreadable_ = 0;  // events of this frame that depend on what was damaged

  std::deque<Event> made_;  // to be given before any more from the frame
  Event given_;
  const Event* expiring_ = nullptr;
};

}  // namespace hw

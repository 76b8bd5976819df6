#pragma once

#include <memory>
#include <string>
#include <vector>

#include "forward/packing/input_block.hpp"
#include "forward/packing/packed_results.hpp"
#include "forward/wire/frame.hpp"

namespace hw {

// Only the fields that its kind names mean anything.
struct Event {
  // Numbered as in the C ABI.
  enum class Kind : std::uint32_t {
    stream = 1,  // stream
    inputs,      // inputs
    result,      // one or more, which its decoder gives on request
    expired,     // expired
    watermark,   // time
    rejected,    // stream, reason, count
    snapshot,    // made by a Follower
    end,
    gap,          // message, count; made by a Follower
    missing,      // stream, partition, time, end_time
    predecessor,  // run
    changed,      // message, time
    calls,        // message; a Follower keeps these back
  };

  Kind kind = Kind::end;
  const Stream* stream = nullptr;
  InputBlockPtr inputs;
  Ids expired;
  Time time = kNoTime;
  Reason reason = Reason::late;
  std::uint64_t count = 0;
  std::string message;
  std::uint32_t partition = 0;
  Time end_time = kNoTime;
  RunId run;
};

// By index; NULL where none has been declared.
using Streams = std::vector<std::shared_ptr<const Stream>>;

// Reads the events in untrusted frames of one run. It remembers only the streams and an unfinished
// fragment, so once it has had the streams it can start at any event. What is malformed throws
// Code::corrupt; whether ids are live is for a LiveGraph to say.
class EventDecoder {
 public:
  EventDecoder();
  ~EventDecoder();

  // Turns to a frame, leaving what is unread of the last.
  void open(const FramePtr& frame);
  // The frame's next event, borrowed until the next call, or NULL. It skips unknown events and
  // streams that it already has. After it throws, it goes on with the event after.
  const Event* next();
  // Of the `result` event just given. The results have no `input_cells`.
  void read_results(ResultBatch& into, std::size_t most_inputs) const;
  ResultSummary summarize_results() const;

  const Streams& streams() const { return streams_; }

 private:
  struct Position;

  bool read_event();

  Streams streams_;
  std::unique_ptr<Position> at_;
  Event event_;
};

}  // namespace hw

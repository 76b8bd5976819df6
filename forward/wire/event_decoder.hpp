#pragma once

#include <memory>
#include <string>
#include <vector>

#include "forward/wire/frame.hpp"
#include "forward/wire/input_block.hpp"
#include "runtime/provenance/model/trace.hpp"

namespace hw {

// Only the fields that its kind names mean anything.
struct Event {
  // Numbered as in the C ABI.
  enum class Kind : std::uint32_t {
    stream = 1,  // stream
    inputs,      // inputs
    result,      // its decoder gives the trace on request
    expired,     // expired
    watermark,   // time
    rejected,    // stream, reason, count
    snapshot,    // made by a Follower
    end,
    gap,          // message, count; made by a Follower
    missing,      // stream, partition, time, end_time
    predecessor,  // run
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
  // Of the `result` event just given: all but `input_rows`. Its text lasts as long as the event.
  void read_result(Trace& trace, std::size_t most_inputs = kMaxResultLinks);

  const Streams& streams() const { return streams_; }

 private:
  struct Message;
  struct Delete {
    void operator()(Message* message) const noexcept;
  };

  bool read_event();

  Streams streams_;
  std::unique_ptr<Message, Delete> message_;
  Words pieces_;
  Event event_;
};

}  // namespace hw

#pragma once

#include <map>
#include <memory>

#include "runtime/engine/ancestry/tracer.hpp"
#include "runtime/engine/batch.hpp"
#include "runtime/graph/listener.hpp"

namespace hw {

// Tells a feed what happens in a pipeline, in the order that the feed promises.
class Reporter {
 public:
  Reporter(std::shared_ptr<GraphListener> listener, std::span<const Stream> streams,
           Ancestry& ancestry);

  // Sends the batch's rows as results, after those of their inputs that are new to the feed.
  void report_results(const Stream& view, const Batch& batch, std::uint64_t first_number,
                      Refs refs);
  void count_rejection(const Stream& stream, Reason reason);

  // Sends the expiries and counts that have gathered, and the watermark if it is due. `now` is a
  // steady clock's.
  void report_progress(Time watermark, Time now);
  void report_end();
  void flush() { listener_->flush(); }

  // When a watermark that has moved must be sent; kEndOfTime if it has not.
  Time deadline() const;

 private:
  struct Count {
    std::uint64_t total = 0;
    std::uint64_t sent = 0;
  };

  // The rows of a segment among which some are due to be announced.
  struct Due {
    Segment* segment;
    std::uint32_t first;
    std::uint32_t last;
  };

  GraphListener& listener();
  void note_new_inputs();
  void send_results(std::size_t count);
  void announce(std::span<const Due> due);
  void report_expiries();

  std::shared_ptr<GraphListener> listener_;
  std::span<const Stream> unsent_streams_;
  Ancestry& ancestry_;
  Tracer tracer_;
  std::vector<Trace> traces_;
  std::vector<Due> due_;
  Buffer<std::uint32_t> rows_;
  Buffer<std::uint64_t> numbers_;
  std::map<std::pair<const Stream*, Reason>, Count> rejected_;

  bool made_events_ = false;  // since the last watermark
  Time watermark_ = kNoTime;
  Time sent_watermark_ = kNoTime;
  Time sent_at_ = kNoTime;
};

}  // namespace hw

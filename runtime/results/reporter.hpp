#pragma once

#include <map>
#include <memory>

#include "runtime/checkpoint/archive.hpp"
#include "runtime/provenance/columnar/batch.hpp"
#include "runtime/provenance/columnar/tracer.hpp"
#include "runtime/provenance/model/resumable.hpp"
#include "runtime/results/announced.hpp"

namespace hw::engine {

// Tells a feed what happens in a pipeline, in the order that the feed promises.
class Reporter {
 public:
  Reporter(std::shared_ptr<ResumableListener> listener, std::span<const Stream> streams,
           Ancestry& ancestry);

  // Sends the batch's rows as results, after those of their inputs that are new to the feed.
  void report_results(const Stream& view, const Batch& batch, std::uint64_t first_number,
                      Refs refs);
  void count_rejections(const Stream& stream, Reason reason, std::uint64_t count);
  // Where inputs have copies on other workers, this and not their counts decides when they expire.
  void expire_before(Time horizon) { copied_.expire(horizon); }

  // Sends the expiries and counts that have gathered, and the watermark if it is due, or the
  // end. `now` is a steady clock's.
  void report_progress(Time watermark, Time now);
  bool has_ended() const { return has_ended_; }

  // When a watermark that has moved must be sent; kEndOfTime if it has not.
  Time deadline() const;

  // For the next event, once what must come before it has been sent.
  ResumableListener& listener();
  ResumableListener& outlet() { return *listener_; }
  // Gives the calls that have been made since it last did, if they are being logged.
  std::function<std::string()> take_calls;
  void send_calls();

  // Keeps quiet while the pipeline does again what the feed has already had.
  void replay(JournalTail journal_tail) { replayed_ = std::move(journal_tail); }
  const std::optional<JournalTail>& replayed() const { return replayed_; }
  // Takes the feed's word for which inputs are live, and speaks again.
  void rejoin(bool rows_were_lost);

  // Where rows were lost, a pipeline can hold inputs that the feed has seen expire.
  bool has_void_inputs() const { return !void_.empty(); }
  bool any_is_void(std::span<const InputId> inputs) const;
  void start_new_run() { void_.clear(); }

  void save(Saver& saver);
  void load(Loader& loader);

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

  void find_void_inputs();
  void note_new_inputs();
  void send_results(std::size_t count);
  void announce(std::span<const Due> due);
  void report_expiries();

  std::shared_ptr<ResumableListener> listener_;
  std::span<const Stream> streams_;
  bool has_sent_streams_ = false;
  bool has_ended_ = false;
  std::optional<JournalTail> replayed_;
  std::vector<InputId> void_;  // ascending
  Ancestry& ancestry_;
  Announced copied_;
  Tracer tracer_;
  std::vector<Trace> traces_;
  std::vector<Due> due_;
  Buffer<std::uint32_t> rows_;
  Buffer<std::uint64_t> numbers_;
  std::map<std::pair<std::uint32_t, Reason>, Count> rejected_;

  bool made_events_ = false;  // since the last watermark
  Time watermark_ = kNoTime;
  Time sent_watermark_ = kNoTime;
  Time sent_at_ = kNoTime;
};

}  // namespace hw::engine

#pragma once

#include <map>
#include <memory>

#include "runtime/checkpoint/archive.hpp"
#include "runtime/provenance/model/resumable.hpp"
#include "runtime/results/result_sender.hpp"

namespace hw::engine {

// Tells a feed what happens in a pipeline, in the order that the feed promises.
class Reporter {
 public:
  // It works in pieces of about `working_bytes`.
  Reporter(std::shared_ptr<ResumableListener> listener, std::span<const Stream> streams,
           Ancestry& ancestry, std::size_t working_bytes);

  // Takes the batch's rows as results. They may wait for `send_results`.
  void add_results(const Stream& view, Batch batch, std::uint64_t first_number, Refs refs);
  void send_results();
  void count_rejections(const Stream& stream, Reason reason, std::uint64_t count);
  std::uint64_t rejections(const Stream& stream, Reason reason) const;
  // Where inputs have copies on other workers, this and not their counts decides when they expire.
  void expire_before(Time horizon);

  // Sends the expiries and counts that have gathered, and the watermark if it is due, or the
  // end. `now` is a steady clock's.
  void report_progress(Time watermark, Time now);
  bool has_ended() const { return has_ended_; }

  // When a watermark that moves must be sent.
  Time next_watermark_due() const;
  // The same if it has moved, and otherwise kEndOfTime.
  Time deadline() const;

  // For the next event, once what must come before it has been sent.
  ResumableListener& listener();
  ResumableListener& outlet() { return *listener_; }
  Explainer& explainer() { return sender_.explainer(); }
  // Gives the calls that have been made since it last did, if they are being logged.
  std::function<std::string()> take_calls;
  void send_calls();

  // Sends nothing while the pipeline does again what the feed has already had.
  void begin_replay(JournalTail journal_tail) { replayed_ = std::move(journal_tail); }
  const std::optional<JournalTail>& replayed() const { return replayed_; }
  // Adopts the journal's live inputs, and resumes sending events.
  void end_replay(bool rows_were_lost);

  // Where rows were lost, a pipeline can hold inputs that the feed has seen expire.
  bool has_void_inputs() const { return !void_.empty(); }
  bool any_is_void(std::span<const InputId> inputs) const;
  void start_new_run() { void_.clear(); }

  const FeedStreams& streams() const { return streams_; }
  // Takes over from the reporter of the query that this one's replaces.
  void go_on_from(const Reporter& old);

  void save(Saver& saver);
  void load(Loader& loader);

 private:
  struct Count {
    std::uint64_t total = 0;
    std::uint64_t sent = 0;
  };

  std::shared_ptr<ResumableListener> listener_;
  std::span<const Stream> planned_;
  FeedStreams streams_;  // whose indices are those of all the ids and counts below
  Ancestry& ancestry_;
  const std::size_t working_bytes_;
  Announcer announcer_;
  Citations citations_;
  ResultSender sender_;
  std::map<std::pair<std::uint32_t, Reason>, Count> rejected_;

  bool has_sent_streams_ = false;
  bool has_ended_ = false;
  std::optional<JournalTail> replayed_;
  std::vector<InputId> void_;  // ascending

  bool made_events_ = false;  // since the last watermark
  Time watermark_ = kNoTime;
  Time sent_watermark_ = kNoTime;
  Time sent_at_ = kNoTime;
};

}  // namespace hw::engine

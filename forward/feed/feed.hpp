#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "forward/feed/feed_figures.hpp"
#include "forward/journal/journal.hpp"
#include "forward/live/frame_queue.hpp"
#include "forward/live/outlet.hpp"
#include "runtime/provenance/model/resumable.hpp"

namespace hw {

// Takes one producer's frames to the journal, and from there to the outlets. Any thread may call
// it.
class Feed : public std::enable_shared_from_this<Feed> {
 public:
  // An outlet calls its `changed` when its status has, and holds no lock while it does.
  using MakeOutlet = std::function<std::unique_ptr<Outlet>(const std::function<void()>& changed)>;

  Feed();
  ~Feed();

  RunId run() const {
    const std::lock_guard lock(setup_mutex_);
    return run_;
  }

  // These throw Code::out_of_order once there are frames.
  void add_outlet(const MakeOutlet& make);
  std::shared_ptr<FrameQueue> attach_queue();
  // Returns what had to be repaired.
  std::string open_journal(const std::string& directory, JournalSettings settings);
  void replay(const std::string& directory);

  struct JournalInfo {
    std::string directory;
    RunId run;
    std::optional<RecordingLimits> recording;
  };
  // Nothing until it writes a journal.
  std::optional<JournalInfo> journal_info() const;

  // That of the journal which it writes or replays, or empty.
  std::string directory() const;
  bool is_replay() const;
  std::size_t subscribers() const { return status().subscribers; }
  const FigureSource& figures() const { return figures_; }

  // The listener keeps the feed alive.
  std::shared_ptr<ResumableListener> claim();

  // False if the deadline came first.
  bool wait_for_subscribers(std::size_t count, Deadline deadline);
  bool drain(Deadline deadline);
  void cancel() noexcept;

 private:
  class Producer;

  void send(FramePtr frame);
  void flush();
  void abandon() noexcept;
  FeedPosition checkpoint();
  void resume(const FeedPosition& position);
  std::optional<JournalTail> take_journal_tail();
  std::optional<RunId> take_predecessor();

  void deliver(std::span<const FramePtr> frames);
  void notify();
  void check_not_started(std::string_view what) const;
  Outlet::Status status() const;
  template <class Done>
  bool await(Deadline deadline, Done done);

  // Outlets and the journal are fixed from the first frame, and are then read without the lock.
  mutable std::mutex setup_mutex_;
  RunId run_ = RunId::random();
  std::atomic<bool> has_started_ = false;
  bool is_claimed_ = false;
  bool has_queues_ = false;
  std::string directory_;
  std::optional<RecordingLimits> recording_;
  bool is_replay_ = false;
  std::optional<RunId> predecessor_;           // until it has been sent
  std::optional<FeedPosition> restored_from_;  // until the pipeline has asked what followed
  bool is_restored_ = false;
  Resumption resumption_;

  std::mutex wait_mutex_;
  std::condition_variable changed_;
  std::uint64_t changes_ = 0;
  std::atomic<bool> cancelled_ = false;
  std::atomic<std::uint64_t> last_sequence_ = 0;
  std::atomic<std::uint64_t> kept_from_ = Outlet::Status{}.needed;  // for the last two checkpoints

  // The producer's own.
  std::uint64_t last_checkpoint_ = Outlet::Status{}.needed;
  bool has_ended_ = false;
  bool has_unflushed_ = false;
  bool gave_up_waiting_ = false;

  FeedFigures figures_{*this};

  // Last, as their threads call back; and the journal stops first, as it feeds the outlets.
  std::vector<std::unique_ptr<Outlet>> outlets_;
  std::unique_ptr<Journal> journal_;
};

}  // namespace hw

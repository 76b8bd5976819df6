#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>

#include "forward/journal/journal_files.hpp"

namespace hw {

// Writes a run's frames on a thread of its own, and syncs them within a second. After a failure it
// writes nothing more.
class Journal {
 public:
  // They run on the journal's thread.
  struct Hooks {
    std::function<void(std::span<const FramePtr>)> written;
    std::function<std::uint64_t()> needed;  // the first frame that retention must spare
    // Once the run has frames: every second, at its end, and when the journal stops.
    std::function<void()> note_figures;
  };

  Journal(const std::string& directory, const RunId& run, JournalSettings settings, Hooks hooks);
  // Writes and syncs what is left.
  ~Journal();

  const std::string& directory() const { return files_.directory(); }
  const std::string& notice() const { return files_.notice(); }
  const std::optional<RunId>& predecessor() const { return files_.predecessor(); }
  // Once, before the first frame.
  Resumption take_resumption() { return files_.take_resumption(); }

  // Waits while the disk is far behind. The frame may lie unwritten until flush().
  void append(FramePtr frame);
  // Has all frames so far written, and may `wait` until they are.
  void flush(bool wait);
  // Waits until all frames so far are synced; false if the deadline comes first. Throws a failure.
  bool sync(Deadline deadline);
  // Has retention look again, as less is needed.
  void request_retention();
  // Throws a failure.
  void check() const;

 private:
  void run() noexcept;
  void work();

  JournalFiles files_;
  const Hooks hooks_;

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable made_progress_;
  std::vector<FramePtr> queue_;
  std::size_t queued_bytes_ = 0;
  // Counts of frames.
  std::uint64_t appended_ = 0;
  std::uint64_t write_wanted_ = 0;
  std::uint64_t written_ = 0;
  std::uint64_t sync_wanted_ = 0;
  std::uint64_t synced_ = 0;
  bool wants_retention_ = false;
  bool is_stopping_ = false;
  std::exception_ptr failure_;
  std::atomic<bool> has_failed_ = false;

  std::thread thread_;
};

}  // namespace hw

#include "forward/journal/journal.hpp"
#include "runtime/base/log.hpp"

namespace hw {
namespace {

constexpr std::size_t kWakeBytes = std::size_t{512} << 10;
constexpr std::size_t kQueueBytes = std::size_t{4} << 20;
constexpr Duration kSyncDelay = 900 * kMillisecond;
constexpr Duration kFiguresInterval = kSecond;

}  // namespace

Journal::Journal(const std::string& directory, const RunId& run, JournalSettings settings,
                 Hooks hooks)
    : files_(directory, run, std::move(settings)),
      hooks_(std::move(hooks)),
      thread_(start_thread("hw-journal", [this] { this->run(); })) {}

Journal::~Journal() {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
  }
  has_work_.notify_one();
  thread_.join();
}

void Journal::append(FramePtr frame) {
  std::unique_lock lock(mutex_);
  made_progress_.wait(lock, [&] { return queued_bytes_ < kQueueBytes || failure_; });
  if (failure_) return;
  queue_.push_back(std::move(frame));
  queued_bytes_ += sizeof(Frame) + queue_.back()->bytes().size();
  ++appended_;
  if (queued_bytes_ < kWakeBytes) return;
  write_wanted_ = appended_;
  lock.unlock();
  has_work_.notify_one();
}

void Journal::flush(bool wait) {
  std::unique_lock lock(mutex_);
  const std::uint64_t wanted = write_wanted_ = appended_;
  lock.unlock();
  has_work_.notify_one();
  if (!wait) return;
  lock.lock();
  made_progress_.wait(lock, [&] { return written_ >= wanted || failure_; });
}

bool Journal::sync(Deadline deadline) {
  std::unique_lock lock(mutex_);
  const std::uint64_t wanted = sync_wanted_ = write_wanted_ = appended_;
  has_work_.notify_one();
  const bool done =
      made_progress_.wait_until(lock, deadline, [&] { return synced_ >= wanted || failure_; });
  check();
  return done;
}

void Journal::request_retention() {
  const std::lock_guard lock(mutex_);
  wants_retention_ = true;
  has_work_.notify_one();
}

void Journal::check() const {
  if (has_failed_) std::rethrow_exception(failure_);
}

void Journal::run() noexcept {
  try {
    work();
  } catch (...) {
    log_failure("the journal");
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
    has_failed_ = true;
    queue_.clear();
    made_progress_.notify_all();
  }
}

// Whatever gathers during one write or sync goes into the next.
void Journal::work() {
  std::vector<FramePtr> frames;
  Deadline sync_by = Deadline::max();
  Deadline note_by = files_.has_frames() ? deadline_after(kFiguresInterval) : Deadline::max();
  for (bool is_last = false; !is_last;) {
    std::unique_lock lock(mutex_);
    has_work_.wait_until(lock, std::min({sync_by, note_by, files_.next_retention()}), [&] {
      return write_wanted_ > written_ || sync_wanted_ > synced_ || wants_retention_ || is_stopping_;
    });
    frames.swap(queue_);
    queued_bytes_ = 0;
    const std::uint64_t count = appended_;
    is_last = is_stopping_;
    const bool wants_retention = std::exchange(wants_retention_, false);
    const bool must_sync = is_last || sync_wanted_ > synced_;
    lock.unlock();

    if (!frames.empty()) {
      if (!files_.has_frames() || frames.back()->is_end) note_by = Clock::now();
      files_.append(frames);
      hooks_.written(frames);
      frames.clear();
    }
    lock.lock();
    written_ = count;
    lock.unlock();
    made_progress_.notify_all();

    if (wants_retention || Clock::now() >= files_.next_retention())
      files_.enforce_retention(hooks_.needed());
    if (files_.has_frames() && (is_last || Clock::now() >= note_by)) {
      hooks_.note_figures();
      note_by = deadline_after(kFiguresInterval);
    }
    if (must_sync || Clock::now() >= sync_by) files_.sync();
    if (!files_.is_synced()) {
      sync_by = std::min(sync_by, deadline_after(kSyncDelay));
      continue;
    }
    sync_by = Deadline::max();
    lock.lock();
    synced_ = count;
    made_progress_.notify_all();
  }
}

}  // namespace hw

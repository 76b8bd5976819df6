#include "forward/feed.hpp"

#include "forward/frames/frame_writer.hpp"
#include "runtime/base/error.hpp"

namespace hw {
namespace {

class QueueOutlet final : public Outlet {
 public:
  explicit QueueOutlet(std::weak_ptr<FrameQueue> queue) : queue_(std::move(queue)) {}

  void send(std::span<const FramePtr> frames) override {
    const auto queue = queue_.lock();
    if (!queue) return;
    for (const FramePtr& frame : frames) queue->push({frame, {}});
  }

  void abandon(const std::exception_ptr& reason) noexcept override {
    if (const auto queue = queue_.lock()) queue->fail(reason);
  }

 private:
  std::weak_ptr<FrameQueue> queue_;
};

[[noreturn]] void fail_cancelled() {
  fail(Code::cancelled, "waiting for the feed's subscribers was cancelled");
}

}  // namespace

// An outlet's failure is thrown only from flush(), where the producer is between two steps.
class Feed::Producer final : public GraphListener {
 public:
  explicit Producer(std::shared_ptr<Feed> feed)
      : feed_(std::move(feed)),
        writer_(feed_->run_, [this](FramePtr frame) { feed_->send(std::move(frame)); }) {}
  ~Producer() override { feed_->abandon(); }

  void on_stream(const Stream& stream) override { writer_.on_stream(stream); }
  void on_inputs(const Stream& table, std::uint32_t partition,
                 std::span<const std::uint64_t> numbers,
                 std::span<const ColumnView> columns) override {
    writer_.on_inputs(table, partition, numbers, columns);
  }
  void on_result(const Trace& trace) override { writer_.on_result(trace); }
  void on_expired(const Stream& table, std::uint32_t partition,
                  std::span<const std::uint64_t> numbers) override {
    writer_.on_expired(table, partition, numbers);
  }
  void on_watermark(Time watermark) override { writer_.on_watermark(watermark); }
  void on_rejected(const Stream& stream, Reason reason, std::uint64_t count) override {
    writer_.on_rejected(stream, reason, count);
  }
  void on_end() override { writer_.on_end(); }
  void flush() override {
    writer_.flush();
    feed_->flush();
  }

 private:
  std::shared_ptr<Feed> feed_;
  FrameWriter writer_;
};

Feed::Feed() = default;
Feed::~Feed() = default;

void Feed::add_outlet(const MakeOutlet& make) {
  const std::lock_guard lock(setup_mutex_);
  check_not_started("an outlet");
  auto outlet = make([this] { notify(); });
  if (!directory_.empty()) outlet->use_journal(directory_, is_replay_);
  outlets_.push_back(std::move(outlet));
}

std::shared_ptr<FrameQueue> Feed::attach_queue() {
  auto queue = std::make_shared<FrameQueue>();
  add_outlet([&](const auto&) {
    has_queues_ = true;
    return std::make_unique<QueueOutlet>(queue);
  });
  return queue;
}

std::string Feed::open_journal(const std::string& directory, JournalSettings settings) {
  const std::lock_guard lock(setup_mutex_);
  check_not_started("a journal");
  if (!directory_.empty()) fail(Code::out_of_order, "the feed already has a journal");
  journal_ = std::make_unique<Journal>(
      directory, run_, std::move(settings),
      Journal::Hooks{.written = [this](std::span<const FramePtr> frames) { deliver(frames); },
                     .needed = [this] { return status().needed; }});
  directory_ = journal_->directory();
  for (const auto& outlet : outlets_) outlet->use_journal(directory_, false);
  return journal_->notice();
}

void Feed::replay(const std::string& directory) {
  const std::lock_guard lock(setup_mutex_);
  if (is_claimed_ || !directory_.empty()) {
    fail(Code::out_of_order, "a feed that has a producer or a journal cannot replay one");
  }
  for (const auto& outlet : outlets_) outlet->use_journal(directory, true);
  directory_ = directory;
  is_replay_ = is_claimed_ = true;
}

std::shared_ptr<GraphListener> Feed::claim() {
  const std::lock_guard lock(setup_mutex_);
  if (is_claimed_) fail(Code::out_of_order, "the feed already has a pipeline, tracker or replay");
  auto producer = std::make_shared<Producer>(shared_from_this());
  is_claimed_ = true;
  return producer;
}

template <class Done>
bool Feed::await(Deadline deadline, Done done) {
  for (;;) {
    std::unique_lock lock(wait_mutex_);
    const std::uint64_t seen = changes_;
    lock.unlock();
    if (done(status())) return true;
    lock.lock();
    if (!changed_.wait_until(lock, deadline, [&] { return changes_ != seen; })) return false;
  }
}

bool Feed::wait_for_subscribers(std::size_t count, Deadline deadline) {
  return await(deadline, [&](const Outlet::Status& now) {
    if (now.failure) std::rethrow_exception(now.failure);
    if (cancelled_) fail_cancelled();
    return now.subscribers >= count;
  });
}

bool Feed::drain(Deadline deadline) {
  std::unique_lock lock(setup_mutex_);
  Journal* journal = journal_.get();
  const std::uint64_t last = is_replay_ ? Outlet::Status{}.taken : last_sequence_.load();
  lock.unlock();
  if (journal != nullptr && !journal->sync(deadline)) return false;
  return await(deadline, [&](const Outlet::Status& now) {
    if (now.failure) std::rethrow_exception(now.failure);
    if (cancelled_) fail_cancelled();
    return now.taken >= last;
  });
}

void Feed::cancel() noexcept {
  cancelled_ = true;
  notify();
}

void Feed::send(FramePtr frame) {
  if (last_sequence_ == 0) {
    const std::lock_guard lock(setup_mutex_);
    last_sequence_ = frame->sequence;
  }
  await(Deadline::max(), [&](const Outlet::Status& now) {
    gave_up_waiting_ |= now.is_full && cancelled_;
    return !now.is_full || cancelled_ || now.failure;
  });
  has_ended_ = frame->is_end;
  has_unflushed_ = true;
  last_sequence_ = frame->sequence;
  if (journal_) {
    journal_->append(std::move(frame));
  } else {
    deliver({&frame, 1});
  }
}

void Feed::flush() {
  if (last_sequence_ == 0) return;
  const bool has_news = std::exchange(has_unflushed_, false);
  if (journal_) {
    if (has_news && has_ended_) journal_->sync(Deadline::max());
    // A reader in this process expects to find what the call before made.
    if (has_news) journal_->flush(/*wait=*/has_queues_);
    journal_->check();
  }
  if (!has_news) return;
  if (const auto failure = status().failure) std::rethrow_exception(failure);
  if (gave_up_waiting_) fail_cancelled();
}

void Feed::abandon() noexcept {
  if (has_ended_) return;
  std::exception_ptr reason;
  try {
    if (last_sequence_ > 0 && journal_) journal_->flush(/*wait=*/true);
    fail(Code::io, "run {} stopped without an end: its producer was freed", run_.hex());
  } catch (...) {
    reason = std::current_exception();
  }
  const std::lock_guard lock(setup_mutex_);
  for (const auto& outlet : outlets_) outlet->abandon(reason);
}

void Feed::deliver(std::span<const FramePtr> frames) {
  for (const auto& outlet : outlets_) outlet->send(frames);
}

void Feed::notify() {
  const std::lock_guard lock(wait_mutex_);
  ++changes_;
  changed_.notify_all();
}

void Feed::check_not_started(std::string_view what) const {
  if (last_sequence_ != 0) fail(Code::out_of_order, "attach {} before the first row", what);
}

Outlet::Status Feed::status() const {
  const std::lock_guard lock(setup_mutex_);
  Outlet::Status all;
  for (const auto& outlet : outlets_) {
    const Outlet::Status one = outlet->status();
    all.subscribers += one.subscribers;
    all.is_full |= one.is_full;
    all.taken = std::min(all.taken, one.taken);
    all.needed = std::min(all.needed, one.needed);
    if (one.failure) all.failure = one.failure;
  }
  return all;
}

}  // namespace hw

#include "forward/feed/feed.hpp"

#include "forward/wire/frame_writer.hpp"
#include "runtime/base/error.hpp"

namespace hw {
namespace {

[[noreturn]] void fail_cancelled() {
  fail(Code::cancelled, "waiting for the feed's subscribers was cancelled");
}

std::int64_t count_of(NumberRanges numbers) {
  std::int64_t count = 0;
  for (const NumberRange& range : numbers) count += static_cast<std::int64_t>(range.count);
  return count;
}

}  // namespace

// An outlet's failure is thrown only from flush(), where the producer is between two steps.
class Feed::Producer final : public ResumableListener {
 public:
  explicit Producer(std::shared_ptr<Feed> feed) : feed_(std::move(feed)) {}
  ~Producer() override {
    feed_->figures_.detach();
    feed_->abandon();
  }

  void on_stream(const Stream& stream) override {
    begun_writer().on_stream(stream);
    has_new_streams_ = true;
  }
  void on_inputs(const Stream& table, std::uint32_t partition, NumberRanges numbers,
                 Views columns) override {
    writer().on_inputs(table, partition, numbers, columns);
    feed_->figures_.add_live_inputs(count_of(numbers));
  }
  void on_results(const Explanations& results) override { writer().on_results(results); }
  void on_expired(const Stream& table, std::uint32_t partition, NumberRanges numbers) override {
    writer().on_expired(table, partition, numbers);
    feed_->figures_.add_live_inputs(-count_of(numbers));
  }
  void on_watermark(Time watermark) override { writer().on_watermark(watermark); }
  void on_rejected(const Stream& stream, Reason reason, std::uint64_t count) override {
    writer().on_rejected(stream, reason, count);
  }
  void on_end() override { writer().on_end(); }
  void flush() override {
    if (writer_) writer_->flush();
    feed_->flush();
  }

  void on_calls(std::string_view calls) override { writer().on_calls(calls); }
  void on_missing(const Stream& table, std::uint32_t partition, Time from, Time to) override {
    writer().on_missing(table, partition, from, to);
  }
  void on_changed(std::string_view sql, Time watermark) override {
    writer().on_changed(sql, watermark);
  }
  FeedPosition checkpoint() override {
    flush();
    return feed_->checkpoint();
  }
  void resume(const FeedPosition& position) override { feed_->resume(position); }
  std::optional<JournalTail> journal_tail() override { return feed_->take_journal_tail(); }
  void show_figures(const FigureSource& source) override { feed_->figures_.attach(source); }

 private:
  // Streams get a frame of their own. A journal has copies of them, so damage there loses nothing.
  FrameWriter& writer() {
    if (std::exchange(has_new_streams_, false)) writer_->flush();
    return begun_writer();
  }

  // Made late, as a restore may yet change the run.
  FrameWriter& begun_writer() {
    if (!writer_) {
      writer_.emplace(
          feed_->run_, [this](FramePtr frame) { feed_->send(std::move(frame)); },
          feed_->last_sequence_ + 1);
    }
    if (!feed_->has_started_) [[unlikely]] {
      if (const auto predecessor = feed_->take_predecessor()) writer_->on_predecessor(*predecessor);
    }
    return *writer_;
  }

  std::shared_ptr<Feed> feed_;
  std::optional<FrameWriter> writer_;
  bool has_new_streams_ = false;
};

Feed::Feed() = default;

Feed::~Feed() {
  if (!is_claimed_) abandon();
}

void Feed::add_outlet(const MakeOutlet& make) {
  const std::lock_guard lock(setup_mutex_);
  check_not_started("an outlet");
  auto outlet = make([this] { notify(); });
  if (!directory_.empty()) outlet->use_journal(directory_, is_replay_);
  if (!resumption_.opening_frames.empty()) outlet->send(resumption_.opening_frames);
  outlets_.push_back(std::move(outlet));
}

std::shared_ptr<FrameQueue> Feed::attach_queue() {
  auto queue = std::make_shared<FrameQueue>();
  add_outlet([&](const auto&) {
    has_queues_ = true;
    return outlet_into(queue);
  });
  return queue;
}

std::string Feed::open_journal(const std::string& directory, JournalSettings settings) {
  const std::lock_guard lock(setup_mutex_);
  check_not_started("a journal");
  if (!directory_.empty()) fail(Code::out_of_order, "the feed already has a journal");
  if (is_restored_ && (!restored_from_ || !outlets_.empty())) {
    fail(Code::out_of_order, "attach the journal right after a restore, before any other outlet");
  }
  settings.resume_from = restored_from_;
  recording_ = settings.recording;
  const RunId run = is_restored_ ? RunId{restored_from_->run} : run_;
  journal_ = std::make_unique<Journal>(
      directory, run, std::move(settings),
      Journal::Hooks{.written = [this](std::span<const FramePtr> frames) { deliver(frames); },
                     .needed = [this] { return std::min(status().needed, kept_from_.load()); },
                     .note_figures = [this, run] { figures_.note(run); }});
  run_ = run;
  predecessor_ = journal_->predecessor();
  resumption_ = journal_->take_resumption();
  last_sequence_ = resumption_.next_sequence - 1;
  figures_.add_live_inputs(std::ssize(resumption_.journal_tail.live));
  directory_ = journal_->directory();
  for (const auto& outlet : outlets_) outlet->use_journal(directory_, false);
  return journal_->notice();
}

std::optional<Feed::JournalInfo> Feed::journal_info() const {
  const std::lock_guard lock(setup_mutex_);
  if (!journal_) return std::nullopt;
  return JournalInfo{directory_, run_, recording_};
}

std::string Feed::directory() const {
  const std::lock_guard lock(setup_mutex_);
  return directory_;
}

bool Feed::is_replay() const {
  const std::lock_guard lock(setup_mutex_);
  return is_replay_;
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

std::shared_ptr<ResumableListener> Feed::claim() {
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
  if (!has_started_) {
    const std::lock_guard lock(setup_mutex_);
    has_started_ = true;
    resumption_.opening_frames.clear();
  }
  await(Deadline::max(), [&](const Outlet::Status& now) {
    // A subscriber of version 1 can take none of a packed result until all of it has been sent.
    if (frame->is_packed_fragment && frame->continues_event) return true;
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
  if (!has_started_) return;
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
  std::exception_ptr reason;
  try {
    if (has_started_ && journal_) {
      journal_->flush(/*wait=*/true);
      journal_->check();
    }
    if (has_ended_) return;
    fail(Code::io, "run {} stopped without an end: its producer or feed was freed", run_.hex());
  } catch (...) {
    reason = std::current_exception();
  }
  const std::lock_guard lock(setup_mutex_);
  for (const auto& outlet : outlets_) outlet->abandon(reason);
}

FeedPosition Feed::checkpoint() {
  std::unique_lock lock(setup_mutex_);
  const FeedPosition position{run_.bytes, last_sequence_ + 1};
  Journal* journal = has_started_ ? journal_.get() : nullptr;
  lock.unlock();
  if (journal != nullptr) journal->sync(Deadline::max());
  kept_from_ = std::min(std::exchange(last_checkpoint_, position.sequence), position.sequence);
  if (journal != nullptr) journal->request_retention();
  return position;
}

void Feed::resume(const FeedPosition& position) {
  const std::lock_guard lock(setup_mutex_);
  if (journal_ || !outlets_.empty()) {
    fail(Code::out_of_order, "restore the pipeline before its feed gets a journal or an outlet");
  }
  is_restored_ = true;
  restored_from_ = position;
  predecessor_ = RunId{position.run};
  kept_from_ = last_checkpoint_ = position.sequence;
}

std::optional<JournalTail> Feed::take_journal_tail() {
  const std::lock_guard lock(setup_mutex_);
  restored_from_.reset();
  if (!journal_) return std::nullopt;
  has_ended_ = resumption_.journal_tail.has_ended;
  return std::move(resumption_.journal_tail);
}

std::optional<RunId> Feed::take_predecessor() {
  const std::lock_guard lock(setup_mutex_);
  return std::exchange(predecessor_, std::nullopt);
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
  if (has_started_) fail(Code::out_of_order, "attach {} before the first row", what);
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

#include "forward/net/socket_outlet.hpp"
#include "runtime/base/log.hpp"

#include <deque>
#include <mutex>
#include <optional>
#include <vector>

namespace hw {
namespace {

constexpr std::size_t kLazyBytes = std::size_t{1} << 20;
// The producer waits rather than run further ahead of the outlet's own thread.
constexpr std::size_t kMostInboxBytes = std::size_t{16} << 20;

class SocketOutlet final : public Outlet {
 public:
  SocketOutlet(std::unique_ptr<SocketService> service, std::size_t most_ahead,
               std::function<void()> changed)
      : service_(std::move(service)),
        most_ahead_(most_ahead),
        changed_(std::move(changed)),
        status_(service_->status()),
        thread_(start_thread("hw-outlet", [this] { run(); })) {}

  ~SocketOutlet() override {
    {
      const std::lock_guard lock(mutex_);
      is_stopping_ = true;
      raise();
    }
    thread_.join();
  }

  void send(std::span<const FramePtr> frames) override {
    const std::lock_guard lock(mutex_);
    if (status_.failure) return;
    for (const FramePtr& frame : frames) {
      const std::size_t bytes = sizeof(Frame) + frame->bytes().size();
      inbox_.push_back(frame);
      inbox_bytes_ += bytes;
      if (most_ahead_ == 0 || status_.subscribers == 0 || frame->is_snapshot) continue;
      ahead_.push_back({frame->sequence, bytes});
      ahead_bytes_ += bytes;
    }
    if (is_eager_ || inbox_bytes_ > kLazyBytes) raise();
  }

  Status status() const override {
    const std::lock_guard lock(mutex_);
    Status status = status_;
    status.is_full = ahead_bytes_ > most_ahead_ || inbox_bytes_ > kMostInboxBytes;
    return status;
  }

  void use_journal(const std::string& directory, bool is_replay) override {
    if (!service_->accepts_replay()) return Outlet::use_journal(directory, is_replay);
    const std::lock_guard lock(mutex_);
    journal_ = {directory, is_replay};
    raise();
  }

 private:
  struct Sent {
    std::uint64_t sequence;
    std::size_t bytes;
  };

  void raise() {
    if (!std::exchange(is_raised_, true)) signal_.raise();
  }

  void run() noexcept {
    try {
      for (bool goes_on = true; goes_on;) {
        service_->listen();
        goes_on = empty_inbox();
        const Deadline due = service_->work();
        report();
        service_->answer();
        if (goes_on) service_->wait(signal_, due);
      }
    } catch (...) {
      log_failure("a socket of the feed");
      {
        const std::lock_guard lock(mutex_);
        status_.failure = std::current_exception();
      }
      changed_();
    }
  }

  bool empty_inbox() {
    std::unique_lock lock(mutex_);
    if (std::exchange(is_raised_, false)) signal_.clear();
    const auto frames = std::exchange(inbox_, {});
    const auto journal = std::exchange(journal_, std::nullopt);
    const bool goes_on = !is_stopping_;
    const bool was_full = std::exchange(inbox_bytes_, 0) > kMostInboxBytes;
    lock.unlock();
    if (was_full) changed_();
    if (journal) service_->use_journal(journal->first, journal->second);
    for (const FramePtr& frame : frames) service_->add(frame);
    return goes_on;
  }

  void report() {
    const Status now = service_->status();
    std::unique_lock lock(mutex_);
    const bool has_changed = now.subscribers != status_.subscribers || now.taken != status_.taken;
    status_ = now;
    for (; !ahead_.empty() && ahead_.front().sequence <= now.taken; ahead_.pop_front()) {
      ahead_bytes_ -= ahead_.front().bytes;
    }
    is_eager_ = service_->is_eager();
    if (is_eager_ && !inbox_.empty()) raise();
    lock.unlock();
    if (has_changed) changed_();
  }

  const std::unique_ptr<SocketService> service_;
  const std::size_t most_ahead_;
  const std::function<void()> changed_;
  const Signal signal_;

  mutable std::mutex mutex_;
  std::vector<FramePtr> inbox_;
  std::size_t inbox_bytes_ = 0;
  std::optional<std::pair<std::string, bool>> journal_;
  std::deque<Sent> ahead_;
  std::size_t ahead_bytes_ = 0;
  Status status_;
  bool is_eager_ = true;
  bool is_raised_ = false;
  bool is_stopping_ = false;

  std::thread thread_;
};

}  // namespace

std::unique_ptr<Outlet> run_outlet(std::unique_ptr<SocketService> service, std::size_t most_ahead,
                                   std::function<void()> changed) {
  return std::make_unique<SocketOutlet>(std::move(service), most_ahead, std::move(changed));
}

}  // namespace hw

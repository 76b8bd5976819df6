#include <atomic>
#include <charconv>
#include <mutex>

#include "forward/live/frame_order.hpp"
#include "forward/live/frame_queue.hpp"
#include "forward/net/connection.hpp"
#include "forward/net/net.hpp"
#include "forward/net/request.hpp"
#include "runtime/base/text.hpp"

namespace hw {
namespace {

constexpr std::size_t kWindow = 64;  // frames that may be on their way to the reader
constexpr int kRefusalsToReport = 5;
constexpr std::size_t kLongestNotice = 4096;
constexpr Duration kLongestPause = 500 * kMillisecond;

std::string notice_of(std::string_view text) {
  text = text.substr(0, kLongestNotice);
  return is_utf8(text) ? std::string(text) : "(a message that is not UTF-8)";
}

// The body of an error is its code, a space and a message.
[[noreturn]] void fail_as_told(const std::string& endpoint, std::string_view body) {
  std::uint32_t number = 0;
  std::from_chars(body.data(), body.data() + body.size(), number);
  const auto code = static_cast<Code>(number);
  const bool is_meant = code == Code::not_found || code == Code::limit || code == Code::corrupt ||
                        code == Code::unsupported;
  fail(is_meant ? code : Code::io, "{}: {}", endpoint, notice_of(body.substr(body.find(' ') + 1)));
}

// Receives from `serve` or `publish` on a thread of its own, so that a reader that is busy or
// stalled is still seen to be alive.
class Subscriber final : public FrameSource {
 public:
  Subscriber(const std::string& endpoint, const Options& options, const StartPosition& start,
             std::optional<std::string> topic)
      : endpoint_(endpoint, Endpoint::Use::connect),
        keys_(options),
        timeouts_(options),
        start_(start),
        topic_(std::move(topic)),
        connection_(std::in_place, context_, endpoint_, keys_, topic_),
        thread_(start_thread("hw-subscriber", [this] { run(); })) {}

  ~Subscriber() override {
    is_stopping_ = true;
    signal_.raise();
    thread_.join();
  }

  Delivery next() override {
    const std::lock_guard lock(mutex_);
    Delivery delivery = queue_.next();
    if (!delivery.frame) return delivery;
    const Frame& frame = *delivery.frame;
    if (!frame.is_snapshot || frame.is_last_part) {
      progress_.run = frame.run;
      progress_.taken = frame.sequence - (frame.is_snapshot ? 1 : 0);
    }
    if (++progress_.credit == kWindow / 4 || (!topic_ && queue_.size() == 0)) signal_.raise();
    return delivery;
  }

  int descriptor() const override { return queue_.descriptor(); }
  void wake() noexcept override { queue_.wake(); }

 private:
  void run() noexcept {
    try {
      for (int refusals = 0;;) {
        const Connection::State outcome = use_connection();
        connection_.reset();
        if (is_stopping_ || (!topic_ && received_.has_ended())) return;
        refusals = outcome == Connection::State::refused ? refusals + 1 : 0;
        report_refusal(outcome, refusals);
        pause(std::min(kLongestPause, (5 * kMillisecond) << std::min(refusals, 10)));
        connection_.emplace(context_, endpoint_, keys_, topic_);
      }
    } catch (...) {
      queue_.fail(std::current_exception());
    }
  }

  void report_refusal(Connection::State outcome, int refusals) {
    if (outcome == Connection::State::denied) {
      fail(Code::io, "{} does not allow this reader's key", endpoint_.address);
    }
    if (refusals != kRefusalsToReport || has_connected_) return;
    queue_.push_error(std::make_exception_ptr(
        Error(Code::io, fmt::format("{} hangs up at once: check the keys, and whether it serves or "
                                    "publishes a feed",
                                    endpoint_.address))));
  }

  void pause(Duration length) {
    for (const Deadline end = deadline_after(length); !is_stopping_ && Clock::now() < end;) {
      wait_for({}, signal_, end);
      signal_.clear();
    }
  }

  // Uses the link for as long as it lasts.
  Connection::State use_connection() {
    Connection::State state = Connection::State::connecting;
    while (!is_stopping_ && (state = connection_->state()) == Connection::State::connecting) {
      connection_->wait(false, signal_, Deadline::max());
      signal_.clear();
    }
    if (state != Connection::State::open) return state;
    has_connected_ = true;
    damage_.clear();
    report(Request::Kind::subscribe);
    for (Deadline give_up = deadline_after(timeouts_.timeout); !is_stopping_;) {
      state = connection_->state();
      bool has_room = true;
      while ((has_room = queue_.size() <= kWindow) && !is_stopping_) {
        const auto parts = receive(connection_->socket());
        if (parts.empty()) break;
        give_up = deadline_after(timeouts_.timeout);
        if (parts.size() == 2 && !take(parts[0].to_string_view(), parts[1].to_string_view())) {
          return Connection::State::lost;
        }
      }
      if (!has_room) give_up = deadline_after(timeouts_.timeout);
      if ((state != Connection::State::open && has_room) || Clock::now() >= give_up) return state;
      report(Request::Kind::progress);
      if (!is_stopping_) connection_->wait(has_room, signal_, std::min(give_up, next_report_));
      signal_.clear();
    }
    report(Request::Kind::leave);
    if (!topic_) connection_->linger();
    return state;
  }

  // Returns whether the link is still of use.
  bool take(std::string_view kind, std::string_view body) {
    if (topic_) {
      try {
        if (kind == *topic_) queue_.push({read_frame(body), {}});
      } catch (const Error&) {
        queue_.push_error(std::current_exception());
      }
    } else if (kind == kFrameReply) {
      FramePtr frame = read_frame(body);
      received_.admit(*frame, !damage_.empty());
      queue_.push({std::move(frame), std::exchange(damage_, {})});
    } else if (kind == kDamageReply) {
      damage_ = notice_of(body);
    } else if (kind == kErrorReply) {
      if (!damage_.empty()) queue_.push({nullptr, damage_});
      fail_as_told(endpoint_.address, body);
    }
    return topic_ || kind != kUnknownReply;
  }

  void report(Request::Kind kind) {
    std::unique_lock lock(mutex_);
    const bool is_news = kind != Request::Kind::progress || progress_.credit >= kWindow / 4 ||
                         (progress_.credit > 0 && queue_.size() == 0);
    if (!is_news && Clock::now() < next_report_) return;
    Request request = progress_;
    progress_.credit = 0;
    const std::size_t room = kWindow - std::min(kWindow, queue_.size());
    lock.unlock();
    next_report_ = deadline_after(timeouts_.heartbeat);
    if (topic_) return;

    request.kind = kind;
    if (kind == Request::Kind::subscribe) {
      request.credit = room;
      request.name = name_;
      request.frame_version = kPackedVersion;
      request.or_latest = received_.run() && !start_.run;
      request.start = !received_.run()
                          ? start_
                          : StartPosition{received_.run(), received_.next(), false,
                                          received_.in_step() || received_.is_salvaging()};
    }
    connection_->send(request.encode());
  }

  const Endpoint endpoint_;
  const ClientKeys keys_;
  const HeartbeatTimeouts timeouts_;
  const StartPosition start_;
  const std::optional<std::string> topic_;
  const RunId name_ = RunId::random();

  FrameQueue queue_;
  const Signal signal_;
  std::atomic<bool> is_stopping_ = false;
  std::mutex mutex_;
  Request progress_;  // what the reader has taken, and the credit that this has earned

  // The thread's own.
  zmq::context_t context_;
  std::optional<Connection> connection_;
  FrameOrder received_;
  std::string damage_;
  Deadline next_report_;
  bool has_connected_ = false;

  std::thread thread_;
};

}  // namespace

std::shared_ptr<FrameSource> subscribe(const std::string& endpoint, const Options& options,
                                       const StartPosition& start) {
  return with_zeromq("connect to", endpoint, [&] {
    return std::make_shared<Subscriber>(endpoint, options, start, std::nullopt);
  });
}

std::shared_ptr<FrameSource> listen_to_publisher(const std::string& endpoint,
                                                 const Options& options) {
  return with_zeromq("connect to", endpoint, [&] {
    return std::make_shared<Subscriber>(endpoint, options, StartPosition{},
                                        options.text("topic", kDefaultTopic));
  });
}

}  // namespace hw

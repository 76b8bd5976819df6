#include "forward/live/live_graph.hpp"
#include "forward/net/authenticated_socket.hpp"
#include "forward/net/net.hpp"
#include "forward/net/socket_outlet.hpp"
#include "forward/wire/downgrader.hpp"

namespace hw {
namespace {

constexpr Duration kHeartbeat = 500 * kMillisecond;
constexpr std::size_t kLongestTopic = 1024;

class Publisher final : public SocketService {
 public:
  Publisher(const std::string& endpoint, const Options& options, const RunId& run)
      : topic_(options.text("topic", kDefaultTopic)),
        snapshot_every_(options.duration("snapshot_every", 5 * kSecond)),
        run_(run),
        listener_(zmq::socket_type::pub, endpoint, options) {
    plan_snapshot();
  }

  const std::string& endpoint() const { return listener_.endpoint(); }

  void add(FramePtr frame) override {
    graph_.apply(frame);
    last_ = frame;
    send_plain(frame);
    if (downgrader_.take_gap()) send_snapshot();
  }

  Deadline work() override {
    const bool has_ended = last_ && last_->is_end;
    const bool can_snapshot = last_ && !has_ended && last_->pieces_to_come == 0;
    if (can_snapshot && Clock::now() >= next_snapshot_) send_snapshot();
    // The end stands in for the heartbeat, for those who missed it.
    if (Clock::now() >= next_heartbeat_) send(has_ended ? last_ : make_heartbeat(run_, next_));
    return can_snapshot ? std::min(next_heartbeat_, next_snapshot_) : next_heartbeat_;
  }

  Outlet::Status status() const override { return {.taken = sent()}; }
  void wait(const Signal& signal, Deadline deadline) override { listener_.wait(signal, deadline); }

 private:
  std::uint64_t sent() const { return last_ ? last_->sequence - (last_->is_snapshot ? 1 : 0) : 0; }

  void plan_snapshot() {
    next_snapshot_ = snapshot_every_ > 0 ? deadline_after(snapshot_every_) : Deadline::max();
  }

  void send_snapshot() {
    for (const FramePtr& part : graph_.snapshot(run_, sent() + 1)) send_plain(part);
    plan_snapshot();
  }

  void send_plain(const FramePtr& frame) {
    downgrader_.put(frame);
    while (FramePtr plain = downgrader_.next()) {
      next_ = plain->sequence + (plain->is_snapshot ? 0 : 1);
      send(std::move(plain));
    }
  }

  void send(FramePtr frame) {
    listener_.socket().send(zmq::buffer(topic_), zmq::send_flags::sndmore);
    listener_.socket().send(message_of(std::move(frame)), zmq::send_flags::none);
    next_heartbeat_ = deadline_after(kHeartbeat);
  }

  std::string topic_;
  Duration snapshot_every_;
  RunId run_;
  AuthenticatedSocket listener_;
  LiveGraph graph_;
  Downgrader downgrader_;
  FramePtr last_;
  std::uint64_t next_ = 1;  // to be sent, which may be a fragment that the downgrader holds
  Deadline next_snapshot_;
  Deadline next_heartbeat_;
};

}  // namespace

BoundOutlet publish(const std::string& endpoint, const Options& options, const RunId& run,
                    const std::function<void()>& changed) {
  options.allow_only({"topic", "connect", "snapshot_every", "secret_key", "allowed_keys",
                      "server_key", "insecure"});
  if (options.text("topic").size() > kLongestTopic) {
    fail(Code::invalid_option, "option topic is longer than {} bytes", kLongestTopic);
  }
  auto publisher = with_zeromq("publish at", endpoint,
                               [&] { return std::make_unique<Publisher>(endpoint, options, run); });
  std::string bound = publisher->endpoint();
  return {run_outlet(std::move(publisher), 0, changed), std::move(bound)};
}

}  // namespace hw

#include <map>
#include <set>

#include "forward/net/authenticated_socket.hpp"
#include "forward/net/net.hpp"
#include "forward/net/socket_outlet.hpp"
#include "forward/net/subscription.hpp"
#include "runtime/base/log.hpp"

namespace hw {
namespace {

constexpr std::uint64_t kMostCredit = 256;
constexpr int kRequestsAtOnce = 256;
constexpr Duration kTimeToReconnect = 2 * kSecond;

class Server final : public SocketService {
 public:
  Server(const std::string& endpoint, const Options& options, const RunId& run)
      : timeouts_(options),
        most_subscribers_(options.count("max_subscribers", 64)),
        buffer_bytes_(std::max<std::int64_t>(1, options.bytes("buffer_size", 64 << 20))),
        is_lossless_(options.flag("lossless", false)),
        served_{run, 0, FrameBuffer(buffer_bytes_)},
        listener_(zmq::socket_type::router, endpoint, options) {}

  const std::string& endpoint() const { return listener_.endpoint(); }
  std::size_t most_ahead() const { return is_lossless_ ? buffer_bytes_ : 0; }

  bool accepts_replay() const override { return true; }

  void use_journal(const std::string& directory, bool is_replay) override {
    served_.journal = directory;
    served_.is_replay = is_replay;
  }

  void listen() override {
    listened_at_ = Clock::now();
    for (int count = 0; count < kRequestsAtOnce; ++count) {
      auto parts = receive(listener_.socket());
      if (parts.empty()) break;
      if (parts.size() == 2) requests_.emplace_back(parts[0].to_string(), std::move(parts[1]));
    }
  }

  void add(FramePtr frame) override {
    served_.head = frame->sequence - (frame->is_snapshot ? 1 : 0);
    if (served_.journal.empty()) served_.buffer.add(std::move(frame));
  }

  Deadline work() override {
    for (const auto& [route, bytes] : requests_) handle(route, bytes.to_string_view());
    requests_.clear();
    Deadline due = Deadline::max();
    for (auto entry = peers_.begin(); entry != peers_.end();) {
      entry = serve_peer(entry->first, entry->second, due) ? std::next(entry) : peers_.erase(entry);
    }
    served_.buffer.trim(status().needed);
    return due;
  }

  Outlet::Status status() const override {
    Outlet::Status status{.subscribers = peers_.size()};
    for (const auto& [route, peer] : peers_) {
      status.taken = std::min(status.taken, peer.subscription.taken());
    }
    if (is_lossless_ && status.taken != status.needed) status.needed = status.taken + 1;
    return status;
  }

  // No frame may follow a message that was lost, or the subscriber would see a gap.
  void answer() override {
    std::set<std::string_view> lost;
    for (Reply& reply : replies_) {
      if (lost.contains(reply.route) && reply.kind != kErrorReply) continue;
      if (!send(reply)) lost.insert(reply.route);
    }
    for (auto& [route, peer] : peers_) {
      if (!lost.contains(route)) continue;
      peer.is_cut_off = true;
      peer.drop_at = std::min(peer.drop_at, deadline_after(kTimeToReconnect));
    }
    replies_.clear();
  }

  bool is_eager() const override { return !peers_.empty(); }
  void wait(const Signal& signal, Deadline deadline) override { listener_.wait(signal, deadline); }

 private:
  struct Peer {
    Subscription subscription;
    std::optional<RunId> name;
    std::uint64_t credit = 0;
    Deadline drop_at;
    Deadline next_heartbeat;
    bool is_cut_off = false;  // it keeps its place for a moment, in case it comes back
  };

  struct Reply {
    std::string route;
    std::string_view kind;
    zmq::message_t body;
  };

  void handle(const std::string& route, std::string_view bytes) {
    try {
      const Request request = Request::decode(bytes);
      if (request.kind == Request::Kind::subscribe) admit(route, request);
      const auto entry = peers_.find(route);
      if (entry == peers_.end()) {
        replies_.push_back({route, kUnknownReply, {}});
      } else if (request.kind == Request::Kind::leave) {
        peers_.erase(entry);
      } else if (Peer& peer = entry->second; !peer.is_cut_off) {
        peer.subscription.note_progress(request);
        peer.credit = std::min(kMostCredit, peer.credit + request.credit);
        peer.drop_at = deadline_after(timeouts_.timeout);
      }
    } catch (const Error& error) {
      refuse(route, error);
      peers_.erase(route);
    }
  }

  void admit(const std::string& route, const Request& request) {
    std::erase_if(peers_, [&](const auto& entry) {
      return entry.first == route || (request.name && entry.second.name == request.name);
    });
    if (peers_.size() >= most_subscribers_) {
      fail(Code::limit, "the server already has its limit of {} subscribers", most_subscribers_);
    }
    peers_.emplace(route, Peer{{served_, request}, request.name});
    log(LogLevel::info, "{} has a new subscriber, and {} in all", endpoint(), peers_.size());
  }

  // Returns whether to keep the peer, and brings `due` forward to when it next needs attention.
  bool serve_peer(const std::string& route, Peer& peer, Deadline& due) {
    // Time that the server has spent since it listened is not the peer's silence.
    if (listened_at_ >= peer.drop_at) {
      log(LogLevel::warning, "dropped a subscriber of {} that had fallen silent", endpoint());
      return false;
    }
    try {
      while (peer.credit > 0 && !peer.is_cut_off) {
        Delivery delivery = peer.subscription.next();
        if (!delivery) {
          due = std::min(due, deadline_after(peer.subscription.pause()));
          break;
        }
        if (!delivery.damage.empty()) {
          tell(route, peer, kDamageReply, zmq::message_t(delivery.damage));
        }
        if (!delivery.frame) continue;
        tell(route, peer, kFrameReply, message_of(std::move(delivery.frame)));
        --peer.credit;
      }
    } catch (const Error& error) {
      refuse(route, error);
      return false;
    }
    if (Clock::now() >= peer.next_heartbeat) tell(route, peer, kHeartbeatReply, {});
    due = std::min({due, peer.drop_at, peer.next_heartbeat});
    return true;
  }

  void tell(const std::string& route, Peer& peer, std::string_view kind, zmq::message_t body) {
    peer.next_heartbeat = deadline_after(timeouts_.heartbeat);
    if (!peer.is_cut_off) replies_.push_back({route, kind, std::move(body)});
  }

  void refuse(const std::string& route, const Error& error) {
    log(LogLevel::warning, "refused a subscriber of {}: {}", endpoint(), error.what());
    const std::string body = fmt::format("{} {}", static_cast<int>(error.code()), error.what());
    replies_.push_back({route, kErrorReply, zmq::message_t(body)});
  }

  bool send(Reply& reply) {
    constexpr auto kMore = zmq::send_flags::sndmore | zmq::send_flags::dontwait;
    zmq::socket_t& socket = listener_.socket();
    try {
      return socket.send(zmq::buffer(reply.route), kMore) &&
             socket.send(zmq::buffer(reply.kind), kMore) &&
             socket.send(reply.body, zmq::send_flags::dontwait);
    } catch (const zmq::error_t& error) {
      if (error.num() != EHOSTUNREACH) throw;
      return false;
    }
  }

  const HeartbeatTimeouts timeouts_;
  const std::size_t most_subscribers_;
  const std::size_t buffer_bytes_;
  const bool is_lossless_;
  ServedFrames served_;
  AuthenticatedSocket listener_;
  std::map<std::string, Peer> peers_;  // by the id of their connection

  // Of this round.
  Deadline listened_at_;
  std::vector<std::pair<std::string, zmq::message_t>> requests_;
  std::vector<Reply> replies_;
};

}  // namespace

BoundOutlet serve(const std::string& endpoint, const Options& options, const RunId& run,
                  const std::function<void()>& changed) {
  options.allow_only({"buffer_size", "max_subscribers", "lossless", "timeout", "secret_key",
                      "allowed_keys", "insecure"});
  auto server = with_zeromq("serve at", endpoint,
                            [&] { return std::make_unique<Server>(endpoint, options, run); });
  std::string bound = server->endpoint();
  const std::size_t most_ahead = server->most_ahead();
  return {run_outlet(std::move(server), most_ahead, changed), std::move(bound)};
}

}  // namespace hw

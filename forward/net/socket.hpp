#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>
#include <zmq.hpp>

#include "forward/net/endpoint.hpp"
#include "forward/system/system.hpp"
#include "forward/wire/frame.hpp"
#include "runtime/base/error.hpp"
#include "runtime/base/options.hpp"

// What both ends of a connection need. ZeroMQ's own heartbeats are left off: 4.3 aborts the process
// if one falls due on a full pipe whose peer has hung up.
namespace hw {

inline constexpr std::string_view kDefaultTopic = "headwater";

// The first part of each message that `serve` sends.
inline constexpr std::string_view kFrameReply = "frame";
inline constexpr std::string_view kHeartbeatReply = "heartbeat";
inline constexpr std::string_view kDamageReply = "damage";
inline constexpr std::string_view kUnknownReply = "unknown";
inline constexpr std::string_view kErrorReply = "error";

// How long a peer may be silent, and how often to speak so as not to seem so.
struct HeartbeatTimeouts {
  explicit HeartbeatTimeouts(const Options& options);

  Duration timeout;
  Duration heartbeat;
};

// Runs `call`, again if a signal cuts it short, and turns ZeroMQ's errors into ours.
template <class Call>
decltype(auto) with_zeromq(std::string_view action, std::string_view subject, Call&& call) {
  for (;;) {
    try {
      return call();
    } catch (const zmq::error_t& error) {
      if (error.num() == EINTR) continue;
      fail(error.num() == EINVAL ? Code::invalid_argument : Code::io, "cannot {} {}: {}", action,
           subject, error.what());
    }
  }
}

zmq::socket_t make_socket(zmq::context_t& context, zmq::socket_type type, const Endpoint& endpoint,
                          std::size_t largest_message);

// Z85 text of a key, checked. `option` names it in an error, which never shows it.
std::string checked_key(std::string text, std::string_view option);

// The keys of the side that connects. Both are empty for a plain connection.
struct ClientKeys {
  explicit ClientKeys(const Options& options);
  void apply(zmq::socket_t& socket) const;

  std::string server_key;
  std::string secret_key;
};

// Shares the frame rather than copy it.
zmq::message_t message_of(FramePtr frame);

// The parts of the next message, or none. Beyond a few, parts are dropped.
std::vector<zmq::message_t> receive(zmq::socket_t& socket);

// Until one of them is readable. An absent socket is passed over.
void wait_for(std::initializer_list<zmq::socket_t*> sockets, const Signal& signal,
              Deadline deadline);

}  // namespace hw

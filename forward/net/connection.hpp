#pragma once

#include <optional>
#include <string>

#include "forward/net/socket.hpp"

namespace hw {

// A reader's socket for the life of one connection. ZeroMQ would reconnect unseen, but a subscriber
// has to say where it was; and after one bad message ZeroMQ would not reconnect at all.
class Connection {
 public:
  enum class State {
    connecting,
    open,
    lost,
    refused,  // the handshake failed, for a reason that the other end does not give
    denied,   // our key is not among those allowed
  };

  // With a topic it listens to a publisher.
  Connection(zmq::context_t& context, const Endpoint& endpoint, const ClientKeys& keys,
             const std::optional<std::string>& topic);
  ~Connection();

  // Messages that came before the connection was lost can still be received.
  State state();
  zmq::socket_t& socket() { return socket_; }
  void send(const std::string& bytes);
  void wait(bool for_messages, const Signal& signal, Deadline deadline);

  // Gives what has been sent a moment to leave, when the link is destroyed.
  void linger();

 private:
  zmq::socket_t socket_;
  zmq::socket_t monitor_;
  State state_ = State::connecting;
};

}  // namespace hw

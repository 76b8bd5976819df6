#include "forward/net/connection.hpp"

namespace hw {
namespace {

constexpr std::size_t kCurveOverhead = 1024;
constexpr int kQueuedMessages = 256;
constexpr int kLingerMilliseconds = 500;
constexpr int kHandshakeMilliseconds = 5000;
constexpr int kEvents =
    ZMQ_EVENT_HANDSHAKE_SUCCEEDED | ZMQ_EVENT_HANDSHAKE_FAILED_AUTH | ZMQ_EVENT_DISCONNECTED;

}  // namespace

Connection::Connection(zmq::context_t& context, const Endpoint& endpoint, const ClientKeys& keys,
                       const std::optional<std::string>& topic)
    : socket_(make_socket(context, topic ? zmq::socket_type::sub : zmq::socket_type::dealer,
                          endpoint, kMaxFrameBytes + kCurveOverhead)),
      monitor_(context, zmq::socket_type::pair) {
  socket_.set(zmq::sockopt::linger, 0);
  socket_.set(zmq::sockopt::rcvhwm, kQueuedMessages);
  socket_.set(zmq::sockopt::handshake_ivl, kHandshakeMilliseconds);
  if (topic) socket_.set(zmq::sockopt::subscribe, *topic);
  keys.apply(socket_);

  const std::string address = "inproc://" + RunId::random().hex();
  if (zmq_socket_monitor(socket_.handle(), address.c_str(), kEvents) != 0) throw zmq::error_t();
  monitor_.set(zmq::sockopt::linger, 0);
  monitor_.connect(address);
  socket_.connect(endpoint.address);
}

// An event with no one to take it would block ZeroMQ's thread.
Connection::~Connection() { zmq_socket_monitor(socket_.handle(), nullptr, 0); }

Connection::State Connection::state() {
  for (auto parts = receive(monitor_); !parts.empty(); parts = receive(monitor_)) {
    std::uint16_t event = 0;
    std::memcpy(&event, parts[0].data(), sizeof event);
    if (state_ == State::connecting) {
      state_ = event == ZMQ_EVENT_HANDSHAKE_SUCCEEDED     ? State::open
               : event == ZMQ_EVENT_HANDSHAKE_FAILED_AUTH ? State::denied
                                                          : State::refused;
    } else if (state_ == State::open) {
      state_ = State::lost;
    }
  }
  return state_;
}

void Connection::send(const std::string& bytes) {
  if (!socket_.send(zmq::buffer(bytes), zmq::send_flags::dontwait)) state_ = State::lost;
}

void Connection::wait(bool for_messages, const Signal& signal, Deadline deadline) {
  wait_for({for_messages ? &socket_ : nullptr, &monitor_}, signal, deadline);
}

void Connection::linger() { socket_.set(zmq::sockopt::linger, kLingerMilliseconds); }

}  // namespace hw

#include "forward/net/socket.hpp"

#include <algorithm>
#include <array>

#include "forward/net/net.hpp"

namespace hw {
namespace {

constexpr std::size_t kKeyCharacters = 40;
constexpr std::size_t kMostParts = 8;
constexpr int kLingerMilliseconds = 1000;

}  // namespace

HeartbeatTimeouts::HeartbeatTimeouts(const Options& options)
    : timeout(options.duration("timeout", 10 * kSecond)),
      heartbeat(std::min(timeout / 4, 500 * kMillisecond)) {
  if (timeout < 10 * kMillisecond) fail(Code::invalid_option, "option timeout is under 10 ms");
}

zmq::socket_t make_socket(zmq::context_t& context, zmq::socket_type type, const Endpoint& endpoint,
                          std::size_t largest_message) {
  zmq::socket_t socket(context, type);
  socket.set(zmq::sockopt::linger, kLingerMilliseconds);
  socket.set(zmq::sockopt::maxmsgsize, static_cast<std::int64_t>(largest_message));
  socket.set(zmq::sockopt::ipv6, endpoint.is_ipv6);
  socket.set(zmq::sockopt::tcp_keepalive, 1);
  socket.set(zmq::sockopt::reconnect_ivl, 20);
  socket.set(zmq::sockopt::reconnect_ivl_max, 250);
  return socket;
}

std::string checked_key(std::string text, std::string_view option) {
  std::array<std::uint8_t, 32> bytes{};
  const auto is_printable = [](char c) { return c > ' ' && c <= '}'; };
  if (text.size() != kKeyCharacters || !std::ranges::all_of(text, is_printable) ||
      zmq_z85_decode(bytes.data(), text.c_str()) == nullptr) {
    fail(Code::invalid_option, "option {} needs a key of 40 characters, as keygen makes", option);
  }
  return text;
}

ClientKeys::ClientKeys(const Options& options) {
  if (!options.has("server_key") && !options.has("secret_key")) return;
  server_key = checked_key(options.text("server_key"), "server_key");
  secret_key = checked_key(options.text("secret_key"), "secret_key");
}

void ClientKeys::apply(zmq::socket_t& socket) const {
  if (server_key.empty()) return;
  std::string public_key(kKeyCharacters, '\0');
  if (zmq_curve_public(public_key.data(), secret_key.c_str()) != 0) throw zmq::error_t();
  socket.set(zmq::sockopt::curve_serverkey, server_key);
  socket.set(zmq::sockopt::curve_publickey, public_key);
  socket.set(zmq::sockopt::curve_secretkey, secret_key);
}

void make_keys(char* public_key, char* secret_key) {
  if (zmq_curve_keypair(public_key, secret_key) != 0) {
    fail(Code::unsupported, "this ZeroMQ library was built without CURVE");
  }
}

zmq::message_t message_of(FramePtr frame) {
  const std::string_view bytes = frame->bytes();
  auto owner = std::make_unique<FramePtr>(std::move(frame));
  zmq::message_t message(
      const_cast<char*>(bytes.data()), bytes.size(),
      [](void*, void* held) { delete static_cast<FramePtr*>(held); }, owner.get());
  std::ignore = owner.release();
  return message;
}

std::vector<zmq::message_t> receive(zmq::socket_t& socket) {
  std::vector<zmq::message_t> parts;
  for (bool more = true; more;) {
    zmq::message_t part;
    if (!socket.recv(part, zmq::recv_flags::dontwait)) break;
    more = part.more();
    if (parts.size() < kMostParts) parts.push_back(std::move(part));
  }
  return parts;
}

void wait_for(std::initializer_list<zmq::socket_t*> sockets, const Signal& signal,
              Deadline deadline) {
  std::vector<zmq::pollitem_t> items{{nullptr, signal.descriptor(), ZMQ_POLLIN, 0}};
  for (zmq::socket_t* socket : sockets) {
    if (socket != nullptr && *socket) items.push_back({socket->handle(), 0, ZMQ_POLLIN, 0});
  }
  with_zeromq("wait for", "a socket",
              [&] { zmq::poll(items, std::chrono::milliseconds(milliseconds_until(deadline))); });
}

}  // namespace hw

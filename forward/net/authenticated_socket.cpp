#include "forward/net/authenticated_socket.hpp"
#include "runtime/base/log.hpp"

#include <array>
#include <sstream>

namespace hw {
namespace {

constexpr int kQueuedMessages = 1000;

}  // namespace

AuthenticatedSocket::AuthenticatedSocket(zmq::socket_type type, const std::string& endpoint,
                                         const Options& options, Peers peers)
    : endpoint_(endpoint), peer_noun_(peers.noun) {
  const bool connects = options.flag("connect", false);
  const bool is_insecure = options.flag("insecure", false);
  const Endpoint checked(endpoint, connects ? Endpoint::Use::connect : Endpoint::Use::bind);
  if (!checked.is_local && !options.has("secret_key") && !is_insecure) {
    fail(Code::invalid_option,
         "{} reaches beyond this machine, and a feed holds your rows: give keys, or the option "
         "insecure",
         endpoint);
  }
  if (options.has(connects ? "allowed_keys" : "server_key")) {
    fail(Code::invalid_option,
         "a socket that binds takes allowed_keys, and one that connects "
         "takes server_key");
  }
  socket_ = make_socket(context_, type, checked, peers.largest_message);
  socket_.set(zmq::sockopt::sndhwm, kQueuedMessages);
  if (type == zmq::socket_type::router) socket_.set(zmq::sockopt::router_mandatory, true);
  if (connects) {
    ClientKeys(options).apply(socket_);
    socket_.connect(checked.address);
    return;
  }
  if (options.has("secret_key") || options.has("allowed_keys")) require_keys(options);
  socket_.bind(checked.address);
  endpoint_ = socket_.get(zmq::sockopt::last_endpoint);
}

void AuthenticatedSocket::wait(const Signal& signal, Deadline deadline) {
  wait_for({&socket_, &authenticator_}, signal, deadline);
  if (authenticator_) check_peers();
}

void AuthenticatedSocket::require_keys(const Options& options) {
  std::string list = options.text("allowed_keys");
  std::ranges::replace(list, ',', ' ');
  std::istringstream words(list);
  for (std::string key; words >> key;) allowed_keys_.insert(checked_key(key, "allowed_keys"));
  const std::string secret_key = checked_key(options.text("secret_key"), "secret_key");
  if (allowed_keys_.empty()) {
    fail(Code::invalid_option, "option allowed_keys must list the {}s' public keys", peer_noun_);
  }
  // Without an answer at this address, CURVE lets in any key.
  authenticator_ = zmq::socket_t(context_, zmq::socket_type::rep);
  authenticator_.set(zmq::sockopt::linger, 0);
  authenticator_.bind("inproc://zeromq.zap.01");
  socket_.set(zmq::sockopt::zap_domain, "headwater");
  socket_.set(zmq::sockopt::curve_server, true);
  socket_.set(zmq::sockopt::curve_secretkey, secret_key);
}

// A ZAP request is: version, id, domain, address, identity, mechanism, key.
void AuthenticatedSocket::check_peers() {
  for (auto parts = receive(authenticator_); !parts.empty(); parts = receive(authenticator_)) {
    std::array<char, 41> key{};
    const bool is_allowed =
        parts.size() == 7 && parts[5].to_string_view() == "CURVE" && parts[6].size() == 32 &&
        zmq_z85_encode(key.data(), parts[6].data<std::uint8_t>(), 32) != nullptr &&
        allowed_keys_.contains(key.data());
    if (!is_allowed)
      log(LogLevel::warning, "refused a {} of {}: its key, {}, is not in allowed_keys", peer_noun_,
          endpoint_, key.data());
    const std::string_view answer[] = {"1.0", parts.at(1).to_string_view(),
                                       is_allowed ? "200" : "400", "", ""};
    for (const std::string_view part : answer) {
      authenticator_.send(zmq::buffer(part), zmq::send_flags::sndmore);
    }
    authenticator_.send(zmq::message_t(), zmq::send_flags::none);
  }
}

}  // namespace hw

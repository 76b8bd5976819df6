#pragma once

#include <set>
#include <string>

#include "forward/net/socket.hpp"

namespace hw {

// A server's socket, which lets in only the peers whose keys are listed.
class AuthenticatedSocket {
 public:
  struct Peers {
    std::string_view noun;  // a literal, for messages
    std::size_t largest_message;
  };
  static constexpr Peers kSubscribers{"subscriber", 4096};

  // Reads the options secret_key, allowed_keys, server_key, connect and insecure.
  AuthenticatedSocket(zmq::socket_type type, const std::string& endpoint, const Options& options,
                      Peers peers = kSubscribers);

  zmq::socket_t& socket() { return socket_; }
  const std::string& endpoint() const { return endpoint_; }

  // Until there is a message or the signal. It answers questions about keys meanwhile.
  void wait(const Signal& signal, Deadline deadline);

 private:
  void require_keys(const Options& options);
  void check_peers();

  zmq::context_t context_;
  zmq::socket_t authenticator_;
  zmq::socket_t socket_;
  std::set<std::string, std::less<>> allowed_keys_;
  std::string endpoint_;
  std::string_view peer_noun_;
};

}  // namespace hw

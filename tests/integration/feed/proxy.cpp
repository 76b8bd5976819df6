#include "tests/integration/feed/proxy.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <random>
#include <vector>

namespace hw::test {
namespace {

sockaddr_in loopback(int port) { return {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}}; }

Descriptor tcp_socket() {
  Descriptor made(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int on = 1;
  setsockopt(made.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  return made;
}

}  // namespace

Proxy::Proxy(const std::string& endpoint, int cuts, Fault fault)
    : server_port_(std::stoi(endpoint.substr(endpoint.rfind(':') + 1))),
      cuts_left_(cuts),
      fault_(fault),
      listener_(tcp_socket()) {
  sockaddr_in address = loopback(0);
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (bind(listener_.get(), generic, size) != 0 || listen(listener_.get(), 8) != 0 ||
      getsockname(listener_.get(), generic, &size) != 0) {
    fail_system(errno, "start", "a proxy");
  }
  endpoint_ = "tcp://127.0.0.1:" + std::to_string(ntohs(address.sin_port));
  thread_ = std::thread([this] { run(); });
}

Proxy::~Proxy() {
  stop_.raise();
  thread_.join();
}

void Proxy::run() {
  std::mt19937 random(cuts_left_);
  std::vector<Descriptor> silent;
  for (;;) {
    pollfd watched[] = {{stop_.descriptor(), POLLIN, 0}, {listener_.get(), POLLIN, 0}};
    if (poll(watched, 2, -1) < 0 || watched[0].revents != 0) return;
    Descriptor client(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    Descriptor server = tcp_socket();
    const sockaddr_in address = loopback(server_port_);
    if (connect(server.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
        !carry(client.get(), server.get(), cuts_left_ > 0 ? 50 + random() % 8000 : SIZE_MAX)) {
      continue;
    }
    --cuts_left_;
    if (fault_ == Fault::hang_up) continue;
    silent.push_back(std::move(client));
    silent.push_back(std::move(server));
  }
}

// Returns whether the allowance ran out.
bool Proxy::carry(int client, int server, std::size_t allowance) {
  char bytes[16384];
  while (allowance > 0) {
    pollfd watched[] = {{stop_.descriptor(), POLLIN, 0}, {client, POLLIN, 0}, {server, POLLIN, 0}};
    if (poll(watched, 3, -1) < 0 || watched[0].revents != 0) return false;
    const bool is_request = watched[1].revents != 0;
    const ssize_t count = recv(is_request ? client : server, bytes,
                               is_request ? sizeof bytes : std::min(sizeof bytes, allowance), 0);
    if (count <= 0 || send(is_request ? server : client, bytes, count, MSG_NOSIGNAL) != count) {
      return false;
    }
    if (!is_request) allowance -= count;
  }
  return true;
}

}  // namespace hw::test

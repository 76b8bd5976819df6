#include "forward/net/endpoint.hpp"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <charconv>

#include "forward/system/system.hpp"
#include "runtime/base/error.hpp"

namespace hw {
namespace {

constexpr std::size_t kSchemeSize = 6;

bool is_loopback(const std::string& host) {
  in_addr four{};
  in6_addr six{};
  if (inet_pton(AF_INET, host.c_str(), &four) == 1) return ntohl(four.s_addr) >> 24 == 127;
  return host.starts_with('[') && host.ends_with(']') &&
         inet_pton(AF_INET6, host.substr(1, host.size() - 2).c_str(), &six) == 1 &&
         IN6_IS_ADDR_LOOPBACK(&six);
}

// ZeroMQ would take 65537 for port 1.
bool is_port(std::string_view text, Endpoint::Use use) {
  if (text == "*" || text == "0") return use == Endpoint::Use::bind;
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), port);
  return error == std::errc() && end == text.end();
}

// ZeroMQ deletes whatever has the path before it binds.
void check_path_is_free(const std::string& path) {
  struct stat file {};
  if (lstat(path.c_str(), &file) != 0) return;
  if (!S_ISSOCK(file.st_mode)) fail(Code::io, "cannot bind ipc://{}: a file has that name", path);
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  const Descriptor probe(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (connect(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) {
    fail_system(EADDRINUSE, "bind", "ipc://" + path);
  }
}

}  // namespace

Endpoint::Endpoint(const std::string& text, Use use) : address(text) {
  const std::size_t colon = text.rfind(':');
  const bool is_whole = text.size() > kSchemeSize && text.find('\0') == std::string::npos;
  if (is_whole && text.starts_with("ipc://")) {
    is_local = true;
    if (use == Use::bind) check_path_is_free(text.substr(kSchemeSize));
    return;
  }
  if (!is_whole || !text.starts_with("tcp://") || colon <= kSchemeSize ||
      !is_port(std::string_view(text).substr(colon + 1), use)) {
    fail(Code::invalid_argument, "'{}' is not an endpoint: write tcp://HOST:PORT or ipc://PATH",
         text);
  }
  std::string host = text.substr(kSchemeSize, colon - kSchemeSize);
  if (host == "localhost") host = "127.0.0.1";  // ZeroMQ looks up no names when it binds
  address = "tcp://" + host + text.substr(colon);
  is_local = is_loopback(host);
  is_ipv6 = host.starts_with('[');
}

}  // namespace hw

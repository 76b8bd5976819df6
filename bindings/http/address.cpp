#include "bindings/http/address.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <charconv>

#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"

namespace hw::http {
namespace {

std::string bare(std::string_view host) {
  if (connectors::equal_ignoring_case(host, "localhost")) return "127.0.0.1";
  const bool has_brackets = host.starts_with('[') && host.ends_with(']');
  return std::string(has_brackets ? host.substr(1, host.size() - 2) : host);
}

}  // namespace

std::string Address::text() const {
  return is_ipv6() ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

Address parse_address(std::string_view flag, std::string_view text) {
  const std::size_t colon = std::min(text.rfind(':'), text.size());
  const std::string_view port = text.substr(std::min(colon + 1, text.size()));
  Address address{.host = bare(text.substr(0, colon))};
  const auto [end, error] = std::from_chars(port.begin(), port.end(), address.port);
  if (error != std::errc() || end != port.end() || !is_address(text.substr(0, colon))) {
    connectors::refuse(
        "{} {} is not HOST:PORT, with an IP address or localhost as in 127.0.0.1:8080 or "
        "[::1]:8080",
        flag, connectors::excerpt(text));
  }
  address.is_loopback = is_loopback(address.host);
  return address;
}

bool is_address(std::string_view host) {
  in6_addr unused{};
  return inet_pton(host.starts_with('[') ? AF_INET6 : AF_INET, bare(host).c_str(), &unused) == 1;
}

bool is_loopback(std::string_view host) {
  const std::string text = bare(host);
  in_addr four{};
  in6_addr six{};
  if (inet_pton(AF_INET, text.c_str(), &four) == 1) return ntohl(four.s_addr) >> 24 == 127;
  return inet_pton(AF_INET6, text.c_str(), &six) == 1 && IN6_IS_ADDR_LOOPBACK(&six);
}

}  // namespace hw::http

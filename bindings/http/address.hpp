#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace hw::http {

// Where a server listens.
struct Address {
  std::string host;        // an IP address, without brackets
  std::uint16_t port = 0;  // 0 lets the system choose
  bool is_loopback = false;

  bool is_ipv6() const { return host.find(':') != std::string::npos; }
  // As in a URL: 127.0.0.1:80 or [::1]:80.
  std::string text() const;
};

// Reads the HOST:PORT of a flag. HOST is an IP address or `localhost`.
Address parse_address(std::string_view flag, std::string_view text);

// Whether it is an IP address as a URL spells it, or the name `localhost`.
bool is_address(std::string_view host);
// Whether an IP address, in brackets or not, or the name `localhost`, means this machine alone.
bool is_loopback(std::string_view host);

}  // namespace hw::http

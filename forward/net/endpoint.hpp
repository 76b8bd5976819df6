#pragma once

#include <string>

namespace hw {

// A checked tcp:// or ipc:// address.
struct Endpoint {
  enum class Use { bind, connect };

  // Throws Code::invalid_argument, or Code::io if binding would take a path from its owner.
  Endpoint(const std::string& text, Use use);

  std::string address;
  bool is_local = false;  // only this machine can be at the other end
  bool is_ipv6 = false;
};

}  // namespace hw

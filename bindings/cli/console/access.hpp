#pragma once

#include <string>
#include <vector>

#include "bindings/http/server.hpp"

namespace hw::cli {

// Who may use the console. A browser sends requests on behalf of any site that it shows, so being
// on this machine is not enough.
class Access {
 public:
  // `token` may be empty. `host_names` are allowed in `Host`, besides addresses and localhost.
  Access(std::string token, std::vector<std::string> host_names)
      : token_(std::move(token)), host_names_(std::move(host_names)) {}

  // Throws an ApiError with status 401 or 403.
  void check(const http::Request& request) const;

 private:
  bool is_named(std::string_view host) const;
  bool has_token(const http::Request& request) const;

  std::string token_;
  std::vector<std::string> host_names_;
};

// The one line of a file, which must be long enough not to be guessed.
std::string read_token(const std::string& path);

}  // namespace hw::cli

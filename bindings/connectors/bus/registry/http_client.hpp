#pragma once

#include <curl/curl.h>

#include <string>

#include "bindings/connectors/bus/clients/reconnector.hpp"

namespace hw::connectors {

// Asks the server of a link, with its TLS settings and credentials.
class HttpClient {
 public:
  struct Answer {
    long status;
    std::string body;
  };

  explicit HttpClient(Link& link);

  // `path` follows the link's URL. Throws Unreachable if the answer may be better later.
  Answer get(const std::string& path);
  // For one level of a path.
  std::string escape(const std::string& text);

 private:
  Link& link_;
  Owned<CURL, curl_easy_cleanup> handle_;
};

}  // namespace hw::connectors

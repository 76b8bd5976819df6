// The HTTP server of the console and of --metrics, on libmicrohttpd.

#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "bindings/http/address.hpp"

namespace hw::http {

// A connection carries one request, and is closed after kConnectionTime whatever it is doing.
inline constexpr unsigned kMostConnections = 64;
inline constexpr std::size_t kMostHeaderBytes = 32 << 10;
inline constexpr std::size_t kMostBodyBytes = 2 << 20;
inline constexpr std::chrono::seconds kConnectionTime{30};

using Fields = std::map<std::string, std::string, std::less<>>;

struct Request {
  std::string method;  // HEAD comes as GET, and its response loses its body
  std::string path;
  Fields parameters;     // decoded
  Fields headers;        // by their names in lower case
  std::string password;  // of Basic authentication
  std::string body;
};

struct Response {
  unsigned status = 200;
  std::string content_type = "text/plain; charset=utf-8";
  std::string body;
  std::vector<std::pair<std::string, std::string>> headers;
};

// Serves from its construction to its destruction.
class Server {
 public:
  // Runs on each connection's own thread. What it throws becomes status 500.
  using Handler = std::function<Response(const Request&)>;

  Server(const Address& address, Handler handler);
  // Waits for the handlers that are running.
  ~Server();

  // With the port that the system chose.
  const Address& address() const;

 private:
  class Daemon;
  std::unique_ptr<Daemon> daemon_;
};

}  // namespace hw::http

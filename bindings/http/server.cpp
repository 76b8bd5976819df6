#include "bindings/http/server.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"
#include "bindings/http/connection_timer.hpp"
#include "bindings/http/library.hpp"

namespace hw::http {
namespace {

constexpr unsigned kIdleSeconds = 10;

sockaddr_storage socket_address(const Address& address) {
  sockaddr_storage storage{};
  if (address.is_ipv6()) {
    auto& six = reinterpret_cast<sockaddr_in6&>(storage);
    six = {.sin6_family = AF_INET6, .sin6_port = htons(address.port)};
    inet_pton(AF_INET6, address.host.c_str(), &six.sin6_addr);
  } else {
    auto& four = reinterpret_cast<sockaddr_in&>(storage);
    four = {.sin_family = AF_INET, .sin_port = htons(address.port)};
    inet_pton(AF_INET, address.host.c_str(), &four.sin_addr);
  }
  return storage;
}

Fields fields_of(MHD_Connection* connection, MHD_ValueKind kind) {
  const auto add = [](void* fields, MHD_ValueKind its_kind, const char* name, std::size_t name_size,
                      const char* value, std::size_t value_size) {
    std::string key(name, name_size);
    if (its_kind == MHD_HEADER_KIND) std::ranges::transform(key, key.begin(), connectors::to_lower);
    static_cast<Fields*>(fields)->emplace(std::move(key), std::string_view(value, value_size));
    return MHD_YES;
  };
  Fields fields;
  mhd().get_connection_values_n(connection, kind, add, &fields);
  return fields;
}

std::string password_of(MHD_Connection* connection) {
  char* password = nullptr;
  mhd().free(mhd().basic_auth_get_username_password(connection, &password));
  const std::unique_ptr<char, decltype(&MHD_free)> owned(password, mhd().free);
  return owned ? password : "";
}

MHD_Result send(MHD_Connection* connection, Response response) {
  MHD_Response* const made = mhd().create_response_from_buffer(
      response.body.size(), response.body.data(), MHD_RESPMEM_MUST_COPY);
  if (made == nullptr) return MHD_NO;
  response.headers.insert(response.headers.end(), {{"Content-Type", response.content_type},
                                                   {"X-Content-Type-Options", "nosniff"},
                                                   {"Cache-Control", "no-store"},
                                                   {"Connection", "close"}});
  for (const auto& [name, value] : response.headers)
    mhd().add_response_header(made, name.c_str(), value.c_str());
  const MHD_Result queued = mhd().queue_response(connection, response.status, made);
  mhd().destroy_response(made);
  return queued;
}

// The answer to a request whose body may be too long, which is given before that is read.
std::optional<Response> refusal_of_body(const Request& request) {
  if (request.headers.contains("transfer-encoding"))
    return Response{.status = 411, .body = "a request's body needs a Content-Length\n"};
  const auto length = request.headers.find("content-length");
  if (length == request.headers.end() ||
      std::strtoull(length->second.c_str(), nullptr, 10) <= kMostBodyBytes) {
    return std::nullopt;
  }
  return Response{.status = 413,
                  .body = fmt::format("a request may have {} MiB\n", kMostBodyBytes >> 20)};
}

}  // namespace

class Server::Daemon {
 public:
  Daemon(Address wanted, Handler handler)
      : address(std::move(wanted)), handler_(std::move(handler)) {
    sockaddr_storage where = socket_address(address);
    const unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD |
                           MHD_USE_ITC | (address.is_ipv6() ? MHD_USE_DUAL_STACK : MHD_NO_FLAG);
    // clang-format off
    daemon_ = mhd().start_daemon(flags, address.port, nullptr, nullptr, &on_request, this,
                                 MHD_OPTION_SOCK_ADDR, &where,
                                 MHD_OPTION_CONNECTION_LIMIT, kMostConnections,
                                 MHD_OPTION_CONNECTION_MEMORY_LIMIT, kMostHeaderBytes,
                                 MHD_OPTION_CONNECTION_TIMEOUT, kIdleSeconds,
                                 MHD_OPTION_NOTIFY_CONNECTION, &on_connection, this,
                                 MHD_OPTION_NOTIFY_COMPLETED, &on_completed, nullptr,
                                 MHD_OPTION_END);
    // clang-format on
    if (daemon_ == nullptr) connectors::fail_to("listen on", address.text());
    address.port = mhd().get_daemon_info(daemon_, MHD_DAEMON_INFO_BIND_PORT)->port;
  }
  Daemon(const Daemon&) = delete;
  ~Daemon() { mhd().stop_daemon(daemon_); }

  Address address;

 private:
  // Called once with the headers, once for each piece of the body, and once more at its end.
  static MHD_Result on_request(void* self, MHD_Connection* connection, const char* path,
                               const char* method, const char* /*version*/, const char* piece,
                               std::size_t* piece_size, void** context) noexcept {
    try {
      auto* request = static_cast<Request*>(*context);
      if (request == nullptr) {
        *context = request =
            new Request{std::string_view(method) == "HEAD" ? "GET" : method, path,
                        fields_of(connection, MHD_GET_ARGUMENT_KIND),
                        fields_of(connection, MHD_HEADER_KIND), password_of(connection)};
        const std::optional<Response> refusal = refusal_of_body(*request);
        return refusal ? send(connection, *refusal) : MHD_YES;
      }
      if (*piece_size == 0) return send(connection, static_cast<Daemon*>(self)->handler_(*request));
      request->body.append(piece, std::exchange(*piece_size, 0));
      return MHD_YES;
    } catch (const std::exception& error) {
      return send(connection, {.status = 500, .body = fmt::format("{}\n", error.what())});
    }
  }

  static void on_completed(void* /*unused*/, MHD_Connection* /*connection*/, void** context,
                           MHD_RequestTerminationCode /*code*/) noexcept {
    delete static_cast<Request*>(std::exchange(*context, nullptr));
  }

  static void on_connection(void* self, MHD_Connection* connection, void** /*context*/,
                            MHD_ConnectionNotificationCode code) noexcept {
    ConnectionTimer& timer = static_cast<Daemon*>(self)->timer_;
    const int socket =
        mhd().get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    if (code == MHD_CONNECTION_NOTIFY_STARTED) {
      timer.add(socket);
    } else {
      timer.remove(socket);
    }
  }

  Handler handler_;
  ConnectionTimer timer_{kConnectionTime};
  MHD_Daemon* daemon_ = nullptr;
};

Server::Server(const Address& address, Handler handler)
    : daemon_(std::make_unique<Daemon>(address, std::move(handler))) {}

Server::~Server() = default;

const Address& Server::address() const { return daemon_->address; }

}  // namespace hw::http

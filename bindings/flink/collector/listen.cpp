#include "bindings/flink/collector/listen.hpp"

#include "bindings/connectors/base/console.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/interrupt.hpp"
#include "forward/net/authenticated_socket.hpp"
#include "runtime/base/log.hpp"

namespace hw::flink {
namespace {

constexpr std::size_t kLargestReport = 256 << 20;

struct ConsoleLogger final : Logger {
  void log(LogLevel /*level*/, std::string_view message) override { connectors::say(message); }
};

AuthenticatedSocket bind(const std::string& endpoint,
                         const std::map<std::string, std::string>& keys) try {
  Options options;
  for (const auto& [name, value] : keys) options.set(name, value);
  return with_zeromq("listen at", endpoint, [&] {
    return AuthenticatedSocket(zmq::socket_type::rep, endpoint, options, {"job", kLargestReport});
  });
} catch (const Error& error) {
  if (error.code() == Code::io) throw;
  connectors::refuse("{}", error.what());
}

}  // namespace

void listen(const std::string& endpoint, const std::map<std::string, std::string>& keys,
            const Answerer& answerer) {
  set_logger(std::make_unique<ConsoleLogger>());
  AuthenticatedSocket server = bind(endpoint, keys);
  answerer.bound(server.endpoint());
  const Signal never;
  while (connectors::interrupted() == 0) {
    server.wait(never, deadline_after(100 * kMillisecond));
    const auto request = with_zeromq("read", endpoint, [&] { return receive(server.socket()); });
    if (!request.empty()) {
      const std::string reply = answerer.answer(request.front().to_string_view());
      with_zeromq("answer at", endpoint, [&] { return server.socket().send(zmq::buffer(reply)); });
    }
    answerer.tick();
  }
}

}  // namespace hw::flink

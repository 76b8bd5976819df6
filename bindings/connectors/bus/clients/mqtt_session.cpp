#include "bindings/connectors/bus/clients/mqtt_session.hpp"

#include <mqtt_protocol.h>

#include <utility>

#include "bindings/connectors/base/failure.hpp"

namespace hw::connectors {
namespace {

constexpr int kKeepAliveSeconds = 10;
constexpr int kTurnMilliseconds = 100;
constexpr std::uint32_t kSessionSeconds = 3600;
constexpr int kMostInFlight = 1000;
constexpr std::chrono::seconds kAnswerTime{5};

MqttProperties session_expiry(std::uint32_t seconds) {
  mosquitto_property* list = nullptr;
  mosquitto_property_add_int32(&list, MQTT_PROP_SESSION_EXPIRY_INTERVAL, seconds);
  return MqttProperties(list);
}

const char* or_null(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

}  // namespace

MqttSession::MqttSession(Link& link, Listener& listener) : link_(link), listener_(listener) {
  [[maybe_unused]] static const int kInitialised = mosquitto_lib_init();
  client_.reset(mosquitto_new(unique_name().c_str(), false, this));
  if (!client_) fail_to("create", "an MQTT client");
  configure();
  listen();
}

MqttSession::~MqttSession() {
  link_.close();
  if (worker_.joinable()) worker_.join();
  // Lets the broker forget the session at once.
  mosquitto_threaded_set(get(), false);
  if (is_connected_) mosquitto_disconnect_v5(get(), 0, session_expiry(0).get());
}

void MqttSession::configure() {
  const auto set = [this](int status) {
    if (status != MOSQ_ERR_SUCCESS) link_.fail(mosquitto_strerror(status));
  };
  const BusSettings& settings = link_.address().settings;
  set(mosquitto_threaded_set(get(), true));
  set(mosquitto_int_option(get(), MOSQ_OPT_PROTOCOL_VERSION, MQTT_PROTOCOL_V5));
  set(mosquitto_int_option(get(), MOSQ_OPT_RECEIVE_MAXIMUM, kMostInFlight));
  set(mosquitto_int_option(get(), MOSQ_OPT_TCP_NODELAY, 1));
  set(mosquitto_username_pw_set(get(), or_null(settings.user), or_null(settings.password)));
  if (!settings.tls) return;
  if (settings.ca_file.empty()) set(mosquitto_int_option(get(), MOSQ_OPT_TLS_USE_OS_CERTS, 1));
  if (settings.ca_file.empty() && settings.cert_file.empty()) return;
  // The library takes a client's certificate only together with some authority.
  set(mosquitto_tls_set(get(), or_null(settings.ca_file),
                        settings.ca_file.empty() ? "/etc/ssl/certs" : nullptr,
                        or_null(settings.cert_file), or_null(settings.key_file), nullptr));
}

// No exception may pass through the library, so `turn` throws it afterwards.
void MqttSession::guarded(void* self, const std::function<void(MqttSession&)>& callback) {
  auto& session = *static_cast<MqttSession*>(self);
  try {
    callback(session);
  } catch (...) {
    session.thrown_ = std::current_exception();
  }
}

void MqttSession::listen() {
  using Properties = const mosquitto_property*;
  mosquitto_log_callback_set(get(), [](mosquitto*, void* self, int level, const char* text) {
    if (level != MOSQ_LOG_ERR) return;
    guarded(self, [&](MqttSession& session) {
      if (session.complaint_.empty()) session.complaint_ = text;
    });
  });
  mosquitto_connect_v5_callback_set(
      get(), [](mosquitto*, void* self, int reason, int flags, Properties) {
        guarded(self, [&](MqttSession& session) { session.on_answer(reason, flags); });
      });
  mosquitto_subscribe_callback_set(get(), [](mosquitto*, void* self, int, int, const int* reason) {
    guarded(self, [&](MqttSession& session) { session.listener_.on_subscribe(*reason); });
  });
  mosquitto_message_v5_callback_set(
      get(), [](mosquitto*, void* self, const mosquitto_message* message, Properties list) {
        guarded(self, [&](MqttSession& session) { session.listener_.on_message(*message, list); });
      });
  mosquitto_publish_v5_callback_set(get(), [](mosquitto*, void* self, int, int reason, Properties) {
    guarded(self, [&](MqttSession& session) { session.listener_.on_acknowledge(reason); });
  });
}

void MqttSession::on_answer(int reason, int flags) {
  if (reason == MQTT_RC_SERVER_UNAVAILABLE || reason == MQTT_RC_SERVER_BUSY) {
    throw Unreachable(mosquitto_reason_string(reason));
  }
  if (reason == MQTT_RC_UNSUPPORTED_PROTOCOL_VERSION) throw Denied("the broker lacks MQTT 5");
  if (reason != MQTT_RC_SUCCESS) throw Denied(mosquitto_reason_string(reason));
  is_connected_ = true;
  link_.up();
  listener_.on_connect((flags & 1) != 0);
}

void MqttSession::check(int status) {
  if (status == MOSQ_ERR_SUCCESS && !thrown_) return;
  const bool is_tls = status == MOSQ_ERR_TLS || (status == MOSQ_ERR_ERRNO && errno == EPROTO);
  std::string text = complaint_.empty() ? mosquitto_strerror(status) : complaint_;
  if (text.ends_with('.')) text.pop_back();
  is_connected_ = false;
  listener_.on_turn(false);
  if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
  if (is_tls && !complaint_.empty()) throw Denied(text);
  throw Unreachable(text);
}

void MqttSession::connect() {
  const BusServer& server = link_.address().servers.front();
  const std::string host =
      server.host.starts_with('[') ? server.host.substr(1, server.host.size() - 2) : server.host;
  complaint_.clear();
  check(mosquitto_connect_bind_v5(get(), host.c_str(), server.port, kKeepAliveSeconds, nullptr,
                                  session_expiry(kSessionSeconds).get()));
  for (const auto limit = Link::Clock::now() + kAnswerTime; !is_connected_; turn()) {
    if (link_.is_closed() || Link::Clock::now() > limit) throw Unreachable("no answer");
  }
}

void MqttSession::turn() {
  check(mosquitto_loop(get(), kTurnMilliseconds, 1));
  listener_.on_turn(is_connected_);
}

void MqttSession::start(const std::function<bool()>& is_ready) {
  link_.persist([&] {
    connect();
    while (!is_ready()) turn();
  });
  worker_ = std::thread([this] { work(); });
}

void MqttSession::work() {
  try {
    link_.persist([this] {
      if (!is_connected_) connect();
      while (!link_.is_closed()) turn();
    });
  } catch (...) {
    listener_.on_failure(std::current_exception());
  }
}

}  // namespace hw::connectors

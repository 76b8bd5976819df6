// The MQTT module.

#include <mqtt_protocol.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <utility>

#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/bus/clients/inbox.hpp"
#include "bindings/connectors/bus/clients/mqtt_session.hpp"

namespace hw::connectors {
namespace {

using namespace std::chrono_literals;

// A broker drops what a slow subscriber does not take, so bursts are better held here.
constexpr std::size_t kInboxBytes = 32 << 20;
constexpr std::size_t kRemembered = 4096;  // more than can be unacknowledged
constexpr std::size_t kMostUnacknowledged = 256;
constexpr auto kQuietAfter = 200ms;

std::vector<MessageHeader> user_properties(const mosquitto_property* list) {
  std::vector<MessageHeader> all;
  for (bool skip = false;; skip = true) {
    char *name = nullptr, *value = nullptr;
    list = mosquitto_property_read_string_pair(list, MQTT_PROP_USER_PROPERTY, &name, &value, skip);
    if (list == nullptr) return all;
    const Owned<char, std::free> owned_name(name), owned_value(value);
    if (name != nullptr && value != nullptr) all.push_back({name, value});
  }
}

class MqttConsumer final : public Consumer, MqttSession::Listener {
 public:
  MqttConsumer(const BusAddress& address, const Host& host, bool skips_retained)
      : link_(address, host), skips_retained_(skips_retained) {
    session_.start([this] { return is_subscribed_; });
    link_.say("subscribed");
  }

  ~MqttConsumer() override { inbox_.close(); }

  State next(Message& message) override {
    for (;;) {
      const State state = inbox_.take(message);
      if (state != State::message) return state;
      message.number = ++count_;
      if (!skips_retained_ || !message.is_retained) return state;
    }
  }

  int descriptor() const override { return inbox_.descriptor(); }
  BusStatus status() const override { return {!link_.is_down()}; }
  std::optional<std::uint64_t> position() const override { return std::nullopt; }
  // A run that has read anything has had the retained messages, which come first.
  void start_at(std::uint64_t rows_read, const std::string& /*identity*/) override {
    skips_retained_ |= rows_read > 0;
  }

 private:
  // What tells a message that is sent again from a new one.
  using Fingerprint = std::pair<int, std::size_t>;

  void on_connect(bool session_was_kept) override {
    last_heard_ = Link::Clock::now();
    may_repeat_ = session_was_kept;
    if (session_was_kept && is_subscribed_) return;
    if (was_subscribed_) link_.say("the broker lost the session, and what was sent meanwhile");
    recent_.clear();
    is_subscribed_ = false;
    const int options = was_subscribed_ ? MQTT_SUB_OPT_SEND_RETAIN_NEVER : 0;
    session_.check(mosquitto_subscribe_v5(session_.get(), nullptr, link_.address().topic.c_str(),
                                          kAtLeastOnce, options, nullptr));
  }

  void on_subscribe(int reason) override {
    if (reason >= MQTT_RC_UNSPECIFIED) {
      link_.fail(fmt::format("cannot subscribe: {}", mosquitto_reason_string(reason)));
    }
    is_subscribed_ = was_subscribed_ = true;
  }

  void on_message(const mosquitto_message& got, const mosquitto_property* properties) override {
    const std::string_view bytes(static_cast<const char*>(got.payload), got.payloadlen);
    if (got.qos == 0 || !is_repeat({got.mid, std::hash<std::string_view>()(bytes)})) {
      Message message{.bytes = std::string(bytes),
                      .topic = got.topic,
                      .headers = user_properties(properties),
                      .is_retained = got.retain};
      for (const MessageHeader& header : message.headers) {
        if (header.name == kMqttMark) message.mark = header.value;
      }
      inbox_.put({&message, 1});
    }
    last_heard_ = Link::Clock::now();
  }

  // After connecting, a broker first sends again what it has no acknowledgement of, with the same
  // packet ids.
  bool is_repeat(const Fingerprint& fingerprint) {
    may_repeat_ = may_repeat_ && std::count(recent_.begin(), recent_.end(), fingerprint) > 0;
    if (may_repeat_) return true;
    recent_.push_back(fingerprint);
    if (recent_.size() > kRemembered) recent_.pop_front();
    return false;
  }

  void on_turn(bool connected) override {
    if (!connected) {
      inbox_.doubt_quiet();
    } else if (is_subscribed_ && Link::Clock::now() - last_heard_ >= kQuietAfter) {
      inbox_.confirm_quiet(0);
    }
  }

  void on_failure(std::exception_ptr error) override { inbox_.fail(error); }

  Link link_;
  Inbox inbox_{kInboxBytes};
  std::uint64_t count_ = 0;
  bool skips_retained_;
  bool is_subscribed_ = false;
  bool was_subscribed_ = false;
  bool may_repeat_ = false;
  std::deque<Fingerprint> recent_;
  Link::Clock::time_point last_heard_;
  MqttSession session_{link_, *this};
};

// The library keeps what is unacknowledged, and sends it again after connecting.
class MqttProducer final : public Producer, MqttSession::Listener {
 public:
  MqttProducer(const BusAddress& address, const Host& host) : link_(address, host) {
    session_.start([] { return true; });
  }

  void send(Message message) override {
    wait_until_at_most(kMostUnacknowledged - 1);
    mosquitto_property* list = nullptr;
    mosquitto_property_add_string_pair(&list, MQTT_PROP_USER_PROPERTY, kMqttMark,
                                       message.mark.c_str());
    if (!message.run.empty()) {
      mosquitto_property_add_string_pair(&list, MQTT_PROP_USER_PROPERTY, kMqttRun,
                                         message.run.c_str());
    }
    const MqttProperties properties(list);
    const int status = mosquitto_publish_v5(session_.get(), nullptr, link_.address().topic.c_str(),
                                            static_cast<int>(message.bytes.size()),
                                            message.bytes.data(), kAtLeastOnce, false, list);
    if (status == MOSQ_ERR_OVERSIZE_PACKET || status == MOSQ_ERR_PAYLOAD_SIZE) {
      link_.fail_on_size(message);
    }
    if (status != MOSQ_ERR_SUCCESS && status != MOSQ_ERR_NO_CONN) {
      link_.fail(mosquitto_strerror(status));
    }
    ++sent_;
  }

  void flush() override { wait_until_at_most(0); }

 private:
  void wait_until_at_most(std::size_t unacknowledged) {
    std::unique_lock lock(mutex_);
    // What is published while it connects would overtake what has to be sent again.
    const auto is_held = [&] { return unacknowledged > 0 && !is_connected_; };
    while (!error_ && (sent_ > acknowledged_ + unacknowledged || is_held())) {
      link_.check_patience(sent_ - acknowledged_ + (unacknowledged > 0 ? 1 : 0));
      changed_.wait_for(lock, 100ms);
    }
    if (error_) std::rethrow_exception(error_);
  }

  void on_turn(bool connected) override { is_connected_ = connected; }

  void on_acknowledge(int reason) override {
    if (reason >= MQTT_RC_UNSPECIFIED) {
      link_.fail(fmt::format("a message was refused: {}", mosquitto_reason_string(reason)));
    }
    const std::lock_guard lock(mutex_);
    ++acknowledged_;
    changed_.notify_one();
  }

  void on_failure(std::exception_ptr error) override {
    const std::lock_guard lock(mutex_);
    error_ = error;
    changed_.notify_one();
  }

  Link link_;
  std::uint64_t sent_ = 0;
  std::atomic<bool> is_connected_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::uint64_t acknowledged_ = 0;
  std::exception_ptr error_;
  MqttSession session_{link_, *this};
};

class MqttClient final : public ClientBase {
 public:
  using ClientBase::ClientBase;

  std::vector<std::unique_ptr<Consumer>> consume(const Reading& reading) override {
    const TopicOptions& options = reading.options;
    if (options.stop_time || options.start.time || !options.start.offsets.empty()) {
      refuse("{}: MQTT's messages have no times or offsets to start or stop at", address_.url);
    }
    if (options.stop_at_end) {
      refuse("{}: MQTT keeps no history, so it cannot fill a lookup table or --stop-at-end",
             address_.url);
    }
    std::vector<std::unique_ptr<Consumer>> consumers;
    consumers.push_back(std::make_unique<MqttConsumer>(address_, host_, options.start.is_newest));
    return consumers;
  }

  std::unique_ptr<Producer> produce(Content /*content*/) override {
    return std::make_unique<MqttProducer>(address_, host_);
  }

  std::optional<Message> last() override { return std::nullopt; }
};

}  // namespace
}  // namespace hw::connectors

hw::connectors::Client* headwater_bus_client_3(const hw::connectors::BusAddress& address,
                                               const hw::connectors::Host& host) {
  return new hw::connectors::MqttClient(address, host);
}

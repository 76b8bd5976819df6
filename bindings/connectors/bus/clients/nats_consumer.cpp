#include <algorithm>

#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/bus/clients/inbox.hpp"
#include "bindings/connectors/bus/clients/nats_connection.hpp"

namespace hw::connectors {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;

constexpr int kPullMessages = 4096;
constexpr std::int64_t kPullBytes = 4 << 20;
constexpr nanoseconds kPullExpiry = 400ms;
constexpr auto kLongestSilence = 5s;
constexpr nanoseconds kAbandonedAfter = 5min;

using ConsumerInfo = Owned<jsConsumerInfo, jsConsumerInfo_Destroy>;

// A consumer on the server that lasts as long as its connection. Nothing is acknowledged: the
// reader knows its own position, and after any trouble makes a new consumer that starts there.
class Pull {
 public:
  // A `start` of 0 is the oldest message.
  Pull(NatsConnection& connection, const Link& link, std::uint64_t start)
      : connection_(connection), link_(link), reply_("_INBOX." + unique_name()) {
    jsConsumerConfig config;
    jsConsumerConfig_Init(&config);
    config.FilterSubject = link.address().topic.c_str();
    config.DeliverPolicy = start == 0 ? js_DeliverAll : js_DeliverByStartSequence;
    config.OptStartSeq = start;
    config.AckPolicy = js_AckNone;
    config.InactiveThreshold = kAbandonedAfter.count();
    config.MemoryStorage = true;
    jsConsumerInfo* made = nullptr;
    jsErrCode code = kNoJsError;
    const natsStatus status =
        js_AddConsumer(&made, connection.jetstream(), connection.stream(), &config, nullptr, &code);
    connection.check(status, code);
    name_ = ConsumerInfo(made)->Name;

    natsSubscription* subscription = nullptr;
    connection.check(natsConnection_SubscribeSync(&subscription, connection.get(), reply_.c_str()));
    subscription_.reset(subscription);
    connection.check(natsSubscription_SetPendingLimits(subscription, -1, -1));
  }

  ~Pull() {
    jsOptions options;
    jsOptions_Init(&options);
    options.Wait = 500;
    js_DeleteConsumer(connection_.jetstream(), connection_.stream(), name_.c_str(), &options,
                      nullptr);
  }

  void request() {
    const std::string subject =
        fmt::format("$JS.API.CONSUMER.MSG.NEXT.{}.{}", connection_.stream(), name_);
    const std::string body = fmt::format(
        R"({{"batch":{},"max_bytes":{},"expires":{}}})", kPullMessages,
        kPullBytes + natsConnection_GetMaxPayload(connection_.get()), kPullExpiry.count());
    connection_.check(natsConnection_PublishRequestString(connection_.get(), subject.c_str(),
                                                          reply_.c_str(), body.c_str()));
    owed_ = kPullMessages;
  }

  // Nothing once the request is used up or has expired.
  std::optional<Message> next() {
    if (owed_-- == 0) return std::nullopt;
    const NatsMessage message = receive();
    if (natsMsg_GetReply(message.get()) == nullptr) return std::nullopt;  // only a status has none
    jsMsgMetaData* data = nullptr;
    connection_.check(natsMsg_GetMetaData(&data, message.get()));
    const Owned<jsMsgMetaData, jsMsgMetaData_Destroy> metadata(data);
    if (data->Sequence.Consumer != ++received_) throw Unreachable("a message went missing");
    return message_of(message.get(), data->Sequence.Stream);
  }

  // Whether the last message arrived since this last said so. If it did, what the caller then
  // learns from the server holds for all that have arrived by now.
  bool is_news() {
    if (received_ <= known_) return false;
    std::uint64_t queued = 0;
    connection_.check(natsSubscription_QueuedMsgs(subscription_.get(), &queued));
    // What is queued may end with a status, which is no message.
    known_ = received_ + queued - std::min<std::uint64_t>(queued, 1);
    return true;
  }

  // If everything has been received, the sequence number that the server will look at next.
  std::optional<std::uint64_t> caught_up_to() {
    jsConsumerInfo* answer = nullptr;
    jsErrCode code = kNoJsError;
    const natsStatus status = js_GetConsumerInfo(
        &answer, connection_.jetstream(), connection_.stream(), name_.c_str(), nullptr, &code);
    connection_.check(status, code);
    const ConsumerInfo info(answer);
    if (info->Delivered.Consumer != received_) throw Unreachable("a message went missing");
    return info->NumPending == 0 ? std::optional(info->Delivered.Stream + 1) : std::nullopt;
  }

 private:
  NatsMessage receive() {
    natsMsg* message = nullptr;
    natsStatus status = NATS_TIMEOUT;
    for (const auto limit = Link::Clock::now() + kLongestSilence;
         status == NATS_TIMEOUT && !link_.is_closed() && Link::Clock::now() < limit;) {
      status = natsSubscription_NextMsg(&message, subscription_.get(), 50);
    }
    connection_.check(status);
    return NatsMessage(message);
  }

  NatsConnection& connection_;
  const Link& link_;
  std::string reply_;
  std::string name_;
  Owned<natsSubscription, natsSubscription_Destroy> subscription_;
  std::uint64_t received_ = 0;
  std::uint64_t known_ = 0;
  int owed_ = 0;
};

class NatsConsumer final : public Consumer {
 public:
  NatsConsumer(const BusAddress& address, const Host& host, const Reading& reading)
      : link_(address, host), reading_(reading) {
    link_.await_topic(reading, "JetStream stream that covers the subject", [this] {
      NatsConnection connection(link_);
      if (!connection.find_stream()) return false;
      at_start_ = connection.range();
      return true;
    });
    inbox_.set_position(at_start_.first);
  }

  ~NatsConsumer() override {
    link_.close();
    inbox_.close();
    if (worker_.joinable()) worker_.join();
  }

  State next(Message& message) override {
    if (!worker_.joinable()) worker_ = std::thread([this] { work(); });
    return inbox_.take(message);
  }

  int descriptor() const override { return inbox_.descriptor(); }
  std::optional<std::uint64_t> position() const override { return inbox_.position(); }

  void start_at(std::uint64_t position) override {
    link_.check_position(position, at_start_.first, at_start_.end, "sequence number");
    inbox_.set_position(next_ = position);
  }

 private:
  void work() {
    try {
      link_.persist([this] {
        try {
          follow();
        } catch (const Unreachable&) {
          inbox_.doubt_quiet();
          throw;
        }
      });
      inbox_.end();
    } catch (...) {
      inbox_.fail(std::current_exception());
    }
  }

  bool has_ended() const {
    return link_.is_closed() ||
           (reading_.stop_at_end && std::max(next_, at_start_.first) >= at_start_.end);
  }

  void follow() {
    NatsConnection connection(link_);
    if (!connection.find_stream()) throw Unreachable("the stream is gone");
    check_position(connection);
    for (Pull pull(connection, link_, next_); !has_ended();) {
      if (drain(connection, pull)) {
        check_position(connection);
      } else if (const auto position = pull.caught_up_to()) {
        // Past other subjects' messages, so that their expiry is not taken for a loss.
        next_ = std::max(next_, *position);
        if (reading_.stop_at_end) return;
        inbox_.confirm_quiet(next_);
      }
    }
  }

  // Returns whether there was any message.
  bool drain(NatsConnection& connection, Pull& pull) {
    bool any = false;
    pull.request();
    while (!has_ended()) {
      std::optional<Message> message = pull.next();
      if (!message) break;
      any = true;
      if (message->number < next_) continue;
      // The server passes over other subjects' messages and deleted ones alike.
      if (message->number > next_ && pull.is_news()) check_position(connection);
      next_ = message->number + 1;
      if (!reading_.stop_at_end || next_ <= at_start_.end) inbox_.put(std::move(*message));
    }
    return any;
  }

  void check_position(NatsConnection& connection) {
    if (next_ == 0 || has_ended()) return;
    const auto [first, end] = connection.range();
    if (reading_.content == Content::rows)
      link_.check_position(next_, first, end, "sequence number");
    if (next_ > end) next_ = 0;
  }

  Link link_;
  Reading reading_;
  NatsConnection::Range at_start_{};
  Inbox inbox_{kPullBytes};
  std::uint64_t next_ = 0;  // the worker's; 0 while the oldest message is wanted
  std::thread worker_;
};

}  // namespace

std::unique_ptr<Consumer> consume_nats(const BusAddress& address, const Host& host,
                                       const Reading& reading) {
  return std::make_unique<NatsConsumer>(address, host, reading);
}

}  // namespace hw::connectors

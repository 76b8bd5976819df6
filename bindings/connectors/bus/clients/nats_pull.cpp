#include "bindings/connectors/bus/clients/nats_pull.hpp"

#include <algorithm>

#include "bindings/connectors/base/failure.hpp"

namespace hw::connectors {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;

// The server rests between one pull and the next, so they are large.
constexpr std::int64_t kMostMessages = 65536;
constexpr std::int64_t kMostBytes = 8 << 20;
constexpr nanoseconds kExpiry = 400ms;
constexpr nanoseconds kAbandonedAfter = 5min;
constexpr int kThresholdTooLong = 10153;  // the server's code, which is newer than the library

using ConsumerInfo = Owned<jsConsumerInfo, jsConsumerInfo_Destroy>;

ConsumerInfo add_consumer(NatsConnection& connection, const char* subject,
                          const NatsPull::Start& start) {
  jsConsumerConfig config;
  jsConsumerConfig_Init(&config);
  config.FilterSubject = subject;
  config.DeliverPolicy = start.second > 0     ? js_DeliverByStartTime
                         : start.sequence > 0 ? js_DeliverByStartSequence
                                              : js_DeliverAll;
  config.OptStartSeq = start.sequence;
  config.OptStartTime = nanoseconds(std::chrono::seconds(start.second)).count();
  config.AckPolicy = js_AckNone;
  config.InactiveThreshold = kAbandonedAfter.count();
  config.MemoryStorage = true;
  jsConsumerInfo* made = nullptr;
  jsErrCode code = kNoJsError;
  const auto add = [&] {
    return js_AddConsumer(&made, connection.jetstream(), connection.stream(), &config, nullptr,
                          &code);
  };
  natsStatus status = add();
  if (static_cast<int>(code) == kThresholdTooLong) {
    config.InactiveThreshold = 0;  // for the stream's own limit
    status = add();
  }
  connection.check(status, code);
  return ConsumerInfo(made);
}

std::int64_t within(std::int64_t limit, std::int64_t wanted) {
  return limit > 0 ? std::min(limit, wanted) : wanted;
}

}  // namespace

NatsPull::NatsPull(NatsConnection& connection, const Link& link, const Start& start)
    : connection_(connection),
      link_(link),
      reply_("_INBOX." + unique_name()),
      subscription_(connection.subscribe(reply_)) {
  const ConsumerInfo info = add_consumer(connection, link.address().topic.c_str(), start);
  name_ = info->Name;
  first_ = info->Delivered.Stream + 1;
  // The server puts its own limits into the consumer's settings.
  const jsConsumerConfig& config = *info->Config;
  most_messages_ = within(config.MaxRequestBatch, kMostMessages);
  most_bytes_ = within(config.MaxRequestMaxBytes,
                       kMostBytes + natsConnection_GetMaxPayload(connection.get()));
  expiry_ = within(config.MaxRequestExpires, kExpiry.count());
}

NatsPull::~NatsPull() {
  jsOptions options;
  jsOptions_Init(&options);
  options.Wait = 500;
  js_DeleteConsumer(connection_.jetstream(), connection_.stream(), name_.c_str(), &options,
                    nullptr);
}

void NatsPull::request() {
  const std::string subject =
      fmt::format("$JS.API.CONSUMER.MSG.NEXT.{}.{}", connection_.stream(), name_);
  const std::string body = fmt::format(R"({{"batch":{},"max_bytes":{},"expires":{}}})",
                                       most_messages_, most_bytes_, expiry_);
  request_reply_ = fmt::format("{}.{}", reply_, ++requests_);
  connection_.check(natsConnection_PublishRequestString(connection_.get(), subject.c_str(),
                                                        request_reply_.c_str(), body.c_str()));
  connection_.flush();
  owed_ = most_messages_;
}

std::optional<NatsPull::Delivered> NatsPull::next() {
  while (owed_ > 0) {
    NatsMessage message = connection_.receive(*subscription_);
    queued_ -= std::min<std::uint64_t>(queued_, 1);
    if (natsMsg_GetReply(message.get()) == nullptr) {  // only a status has none
      if (ends_request(message.get())) break;
      continue;
    }
    --owed_;
    jsMsgMetaData* data = nullptr;
    connection_.check(natsMsg_GetMetaData(&data, message.get()));
    const Owned<jsMsgMetaData, jsMsgMetaData_Destroy> metadata(data);
    if (data->Sequence.Consumer != ++received_) throw Unreachable("a message went missing");
    return Delivered{std::move(message), data->Sequence.Stream, data->Timestamp / 1000,
                     data->NumPending};
  }
  return std::nullopt;
}

bool NatsPull::has_next() {
  if (queued_ == 0) connection_.check(natsSubscription_QueuedMsgs(subscription_.get(), &queued_));
  return queued_ > 0 || owed_ == 0;
}

bool NatsPull::ends_request(natsMsg* status) const {
  const std::string_view code = header_of(status, "Status");
  const std::string_view text = header_of(status, "Description");
  // "Batch Completed" follows a request's last message, so it comes when the next has been made.
  if (natsMsg_GetSubject(status) != request_reply_ || code == "100") return false;
  if (code == "404" || code == "408" || text == "Batch Completed") return true;
  if (text == "Message Size Exceeds MaxBytes") {
    if (owed_ < most_messages_) return true;
    link_.fail(
        fmt::format("a message has more than the {} bytes that a pull may take", most_bytes_));
  }
  const std::string complaint = fmt::format("the server refused a pull: {} {}", code, text);
  if (code == "400" || text.starts_with("Exceeded MaxRequest")) link_.fail(complaint);
  throw Unreachable(complaint);
}

bool NatsPull::is_news() {
  if (received_ <= known_) return false;
  std::uint64_t queued = 0;
  connection_.check(natsSubscription_QueuedMsgs(subscription_.get(), &queued));
  // What is queued may end with a status, which is no message.
  known_ = received_ + queued - std::min<std::uint64_t>(queued, 1);
  return true;
}

bool NatsPull::is_caught_up() {
  jsConsumerInfo* answer = nullptr;
  jsErrCode code = kNoJsError;
  const natsStatus status = js_GetConsumerInfo(&answer, connection_.jetstream(),
                                               connection_.stream(), name_.c_str(), nullptr, &code);
  connection_.check(status, code);
  const ConsumerInfo info(answer);
  if (info->Delivered.Consumer != received_) throw Unreachable("a message went missing");
  return info->NumPending == 0;
}

}  // namespace hw::connectors

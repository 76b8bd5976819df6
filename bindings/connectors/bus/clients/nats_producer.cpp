#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <deque>
#include <utility>

#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/bus/clients/nats_connection.hpp"

namespace hw::connectors {
namespace {

using namespace std::chrono_literals;
using Clock = Link::Clock;

constexpr std::size_t kMostPending = 1024;
constexpr std::size_t kMostPendingBytes = 4 << 20;
constexpr std::int64_t kHeaderBytes = 256;  // more than ours take, but for the mark
constexpr const char* kId = "Nats-Msg-Id";
// The server's codes that are newer than the library.
constexpr std::int64_t kDuplicateInProcess = 10158, kTooManyRequests = 10167;
constexpr auto kLongestInProcess = 5s;

// The number that follows `prefix` and one more character, or 0.
std::uint64_t number_after(std::string_view prefix, std::string_view text) {
  std::uint64_t number = 0;
  if (text.size() > prefix.size() && text.starts_with(prefix)) {
    std::from_chars(text.begin() + prefix.size() + 1, text.end(), number);
  }
  return number;
}

// Sends messages a window at a time, and checks the acknowledgement of each. Other publishers may
// share the stream and the subject, so nothing depends on which message the stream has last.
class NatsProducer final : public Producer {
 public:
  NatsProducer(const BusAddress& address, const Host& host) : link_(address, host) {
    link_.persist([this] { connect(); });
  }

  void send(Message message) override {
    bytes_ += message.bytes.size();
    pending_.push_back({std::move(message), ++count_});
    if (pending_.size() >= kMostPending || bytes_ >= kMostPendingBytes) flush();
  }

  void flush() override {
    try {
      link_.persist([this] { send_pending(); });
    } catch (const Interrupted&) {
      link_.fail_undelivered(pending_.size());
    }
    bytes_ = 0;
  }

 private:
  struct Pending {
    Message message;
    std::uint64_t number;
    std::optional<Clock::time_point> first_sent{};
    bool is_stored = false;
  };

  void send_pending() {
    try {
      while (!pending_.empty()) {
        acknowledgements_ ? send_window() : connect();
        while (!pending_.empty() && pending_.front().is_stored) pending_.pop_front();
      }
    } catch (const Unreachable&) {
      acknowledgements_.reset();
      throw;
    }
  }

  void connect() {
    connection_ = std::make_unique<NatsConnection>(link_);
    if (!connection_->find_stream()) connection_->create_stream();
    const auto created = stream_.created;
    stream_ = connection_->describe_stream();
    if (!pending_.empty()) {
      if (stream_.created != created) search_from_ = stream_.first;
      settle_doubts();
    } else {
      search_from_ = stream_.end;
    }
    reply_ = "_INBOX." + unique_name();
    acknowledgements_ = connection_->subscribe(reply_);
  }

  // A message that was sent may be stored. The server drops a repeat, but only for a while.
  void settle_doubts() {
    const Clock::time_point now = Clock::now();
    // A server may go on refusing an id whose message it has dropped on the way to its replicas.
    const bool is_stuck = in_process_since_ && now - *in_process_since_ > kLongestInProcess;
    const auto& sent = pending_.front().first_sent;
    if (!is_stuck && (!sent || now - *sent < stream_.duplicate_window / 2)) return;
    while (const std::optional<std::uint64_t> sequence = next_on_subject()) {
      if (const NatsMessage stored = connection_->message_at(*sequence)) {
        if (Pending* own = find(number_after(name_, header_of(stored.get(), kId)))) {
          own->is_stored = true;
        }
      }
      search_from_ = *sequence + 1;
    }
    if (is_stuck) ++id_generation_;
    in_process_since_.reset();
  }

  std::optional<std::uint64_t> next_on_subject() {
    if (search_from_ >= stream_.end) return std::nullopt;
    std::string subject;
    for (const char byte : link_.address().topic) {
      subject.append(byte == '"' || byte == '\\' ? 1 : 0, '\\').push_back(byte);
    }
    natsMsg* answer = nullptr;
    connection_->check(natsConnection_RequestString(
        &answer, connection_->get(),
        fmt::format("$JS.API.STREAM.MSG.GET.{}", connection_->stream()).c_str(),
        fmt::format(R"({{"seq":{},"next_by_subj":"{}"}})", search_from_, subject).c_str(), 5000));
    const auto json = parse(NatsMessage(answer).get());
    if (const auto sequence = json["message"]["seq"].get_uint64(); !sequence.error()) {
      return sequence.value_unsafe();
    }
    if (error_code(json) == JSNoMessageFoundErr) return std::nullopt;
    throw Unreachable(description(json));
  }

  Pending* find(std::uint64_t number) {
    const std::uint64_t index = number - pending_.front().number;
    return index < pending_.size() ? &pending_[index] : nullptr;
  }

  // A cluster can drop one message and store the next, so there each waits for the one before.
  std::size_t window() const {
    const std::size_t chosen = link_.address().settings.max_in_flight;
    return chosen > 0 ? chosen : stream_.is_clustered ? 1 : kMostPending;
  }

  void send_window() {
    std::size_t in_flight = 0;
    for (Pending& pending : pending_) {
      if (pending.is_stored) continue;
      const Message& message = pending.message;
      // If it is refused, no later one may be stored, or the subject would have a hole.
      const bool may_be_too_large =
          std::ssize(message.bytes) + std::ssize(message.mark) + kHeaderBytes >
          stream_.most_message_bytes;
      if (may_be_too_large && in_flight > 0) break;
      publish(pending);
      if (++in_flight == window() || may_be_too_large) break;
    }
    connection_->flush();
    std::optional<std::string> trouble;
    for (; in_flight > 0; --in_flight) take_acknowledgement(trouble);
    if (trouble) throw Unreachable(*trouble);
    search_from_ = last_sequence_ + 1;
  }

  void publish(Pending& pending) {
    const Message& message = pending.message;
    natsMsg* made = nullptr;
    connection_->check(natsMsg_Create(
        &made, link_.address().topic.c_str(), fmt::format("{}.{}", reply_, pending.number).c_str(),
        message.bytes.data(), static_cast<int>(message.bytes.size())));
    const NatsMessage owned(made);
    const std::string id = fmt::format("{}-{}-{}", name_, pending.number, id_generation_);
    connection_->check(natsMsgHeader_Set(made, kId, id.c_str()));
    connection_->check(natsMsgHeader_Set(made, kNatsMark, message.mark.c_str()));
    if (!message.run.empty()) {
      connection_->check(natsMsgHeader_Set(made, kNatsRun, message.run.c_str()));
    }
    if (!pending.first_sent) pending.first_sent = Clock::now();
    const natsStatus status = natsConnection_PublishMsg(connection_->get(), made);
    if (status == NATS_MAX_PAYLOAD) link_.fail_on_size(message);
    connection_->check(status);
  }

  // Sets `trouble` if the message must be sent again.
  void take_acknowledgement(std::optional<std::string>& trouble) {
    for (;;) {
      const NatsMessage reply = connection_->receive(*acknowledgements_);
      Pending* pending = find(number_after(reply_, natsMsg_GetSubject(reply.get())));
      const auto json = parse(reply.get());
      // A plain subscriber to the subject may reply too.
      const bool is_from_stream = !json["stream"].error() || error_code(json) != 0;
      if (pending == nullptr || pending->is_stored || !is_from_stream) continue;
      if (std::uint64_t sequence = 0;
          error_code(json) == 0 && !json["seq"].get(sequence) && sequence > 0) {
        if (trouble) {
          link_.say(fmt::format("message {} has overtaken one that is sent again",
                                pending->message.mark));
        }
        pending->is_stored = true;
        last_sequence_ = sequence;
        in_process_since_.reset();
      } else {
        trouble = refusal_of(*pending, json);
      }
      return;
    }
  }

  using Json = simdjson::simdjson_result<simdjson::dom::element>;

  // Fails, unless the message may be taken later.
  std::string refusal_of(const Pending& pending, const Json& json) {
    const std::int64_t code = error_code(json);
    if (code == 0 || code == kDuplicateInProcess) {
      if (!in_process_since_) in_process_since_ = Clock::now();
      return "the stream has not stored a message that it has seen";
    }
    if (code == JSStreamMessageExceedsMaximumErr) link_.fail_on_size(pending.message);
    if (code != kTooManyRequests && !NatsConnection::may_pass(static_cast<jsErrCode>(code))) {
      link_.fail(
          fmt::format("message {} was refused: {}", pending.message.mark, description(json)));
    }
    return description(json);
  }

  Json parse(natsMsg* message) {
    const std::string_view bytes = bytes_of(message);
    return parser_.parse(bytes.data(), bytes.size());
  }

  // 0 if there is no error. Some have only a status, as in HTTP.
  static std::int64_t error_code(const Json& json) {
    std::int64_t code = 0;
    return !json["error"]["err_code"].get(code) || !json["error"]["code"].get(code) ? code : 0;
  }

  static std::string description(const Json& json) {
    std::string_view text;
    return std::string(json["error"]["description"].get(text) ? "no reason was given" : text);
  }

  Link link_;
  std::string name_ = unique_name();
  std::unique_ptr<NatsConnection> connection_;
  NatsConnection::Stream stream_;
  std::string reply_;
  NatsSubscription acknowledgements_;  // null until it has connected, and after trouble
  simdjson::dom::parser parser_;

  std::deque<Pending> pending_;  // numbered without gaps
  std::size_t bytes_ = 0;
  std::uint64_t count_ = 0;
  std::uint64_t last_sequence_ = 0;
  std::uint64_t search_from_ = 0;  // no message in doubt is stored before it
  std::optional<Clock::time_point> in_process_since_;
  std::uint64_t id_generation_ = 0;
};

}  // namespace

std::unique_ptr<Producer> produce_nats(const BusAddress& address, const Host& host) {
  return std::make_unique<NatsProducer>(address, host);
}

}  // namespace hw::connectors

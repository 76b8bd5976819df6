// The NATS JetStream module, and its producer.

#include <algorithm>
#include <deque>
#include <utility>

#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/bus/clients/nats_connection.hpp"

namespace hw::connectors {
namespace {

constexpr std::size_t kMostPending = 1024;
constexpr std::size_t kMostPendingBytes = 4 << 20;
constexpr const char* kId = "Nats-Msg-Id";

// Sends chains of messages, in which each is stored only if the one before it was the stream's
// last. So one acknowledgement covers a chain, and no failure can reorder it or leave a hole.
class NatsProducer final : public Producer {
 public:
  NatsProducer(const BusAddress& address, const Host& host) : link_(address, host) {
    link_.persist([this] { connect(); });
  }

  void send(Message message) override {
    message.number = ++count_;
    bytes_ += message.bytes.size();
    pending_.push_back(std::move(message));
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
  void send_pending() {
    try {
      while (!pending_.empty()) connection_ ? send_chain() : connect();
    } catch (const Unreachable&) {
      connection_.reset();
      throw;
    }
  }

  std::string id_of(const Message& message) const {
    return fmt::format("{}-{}", name_, message.number);
  }

  void connect() {
    connection_.emplace(link_);
    if (!connection_->find_stream()) connection_->create_stream();
    // The server drops repeats too, but by default forgets an id after two minutes.
    const NatsMessage last = pending_.empty() ? nullptr : connection_->last();
    if (!last) return;
    const auto stored = std::find_if(pending_.begin(), pending_.end(), [&](const Message& message) {
      return id_of(message) == header_of(last.get(), kId);
    });
    if (stored != pending_.end()) pending_.erase(pending_.begin(), stored + 1);
  }

  NatsMessage link_of_chain(std::size_t index) {
    const Message& message = pending_[index];
    natsMsg* made = nullptr;
    connection_->check(natsMsg_Create(&made, link_.address().topic.c_str(), nullptr,
                                      message.bytes.data(),
                                      static_cast<int>(message.bytes.size())));
    NatsMessage owned(made);
    connection_->check(natsMsgHeader_Set(made, kId, id_of(message).c_str()));
    connection_->check(natsMsgHeader_Set(made, kNatsMark, message.mark.c_str()));
    if (index > 0) {
      connection_->check(
          natsMsgHeader_Set(made, "Nats-Expected-Last-Msg-Id", id_of(pending_[index - 1]).c_str()));
    }
    return owned;
  }

  void send_chain() {
    const std::size_t length = std::min(chain_, pending_.size());
    natsStatus status = NATS_OK;
    jsErrCode code = kNoJsError;
    for (std::size_t index = 0; index < length && status == NATS_OK; ++index) {
      const NatsMessage message = link_of_chain(index);
      status = index + 1 < length ? natsConnection_PublishMsg(connection_->get(), message.get())
                                  : js_PublishMsg(nullptr, connection_->jetstream(), message.get(),
                                                  nullptr, &code);
    }
    const bool is_too_large =
        status == NATS_MAX_PAYLOAD || code == JSStreamMessageExceedsMaximumErr;
    if (length > 1 && (code != kNoJsError || is_too_large)) {
      // Another publisher broke the chain, or one message was refused. Sent alone, it says why.
      chain_ = 1;
      return;
    }
    if (is_too_large) link_.fail_on_size(pending_.front());
    connection_->check(status, code);
    pending_.erase(pending_.begin(), pending_.begin() + static_cast<std::ptrdiff_t>(length));
    chain_ = std::min(2 * chain_, kMostPending);
  }

  Link link_;
  std::string name_ = unique_name();
  std::optional<NatsConnection> connection_;
  std::deque<Message> pending_;
  std::size_t bytes_ = 0;
  std::uint64_t count_ = 0;
  std::size_t chain_ = 1;
};

class NatsClient final : public ClientBase {
 public:
  using ClientBase::ClientBase;

  std::vector<std::unique_ptr<Consumer>> consume(const Reading& reading) override {
    std::vector<std::unique_ptr<Consumer>> consumers;
    consumers.push_back(consume_nats(address_, host_, reading));
    return consumers;
  }

  std::unique_ptr<Producer> produce(Content /*content*/) override {
    return std::make_unique<NatsProducer>(address_, host_);
  }

  std::optional<Message> last() override {
    Link link(address_, host_);
    const NatsMessage last = link.persist([&] {
      NatsConnection connection(link);
      return connection.find_stream() ? connection.last() : nullptr;
    });
    if (!last) return std::nullopt;
    return message_of(last.get(), natsMsg_GetSequence(last.get()));
  }
};

}  // namespace
}  // namespace hw::connectors

hw::connectors::Client* headwater_bus_client_1(const hw::connectors::BusAddress& address,
                                               const hw::connectors::Host& host) {
  return new hw::connectors::NatsClient(address, host);
}

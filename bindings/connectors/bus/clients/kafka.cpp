// The Kafka module, and its producer.

#include <algorithm>
#include <array>
#include <utility>

#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/bus/clients/kafka_handle.hpp"

namespace hw::connectors {
namespace {

using namespace std::chrono_literals;

constexpr long kLibraryLimit = 1'000'000;  // librdkafka's default for a message, and for a batch
constexpr long kLeastLimit = 1000;         // that it can be set to

// Returns the topic's `max.message.bytes`, if the broker tells it.
std::optional<std::string> prepare_topic(Link& link) {
  // Asked by a producer, a broker might make the topic itself, with any number of partitions.
  const auto asker = kafka_asker(link);
  const auto exists = [&] {
    const int count = asker->count_partitions();
    link.up();
    return count > 0;
  };
  link.persist([&] {
    if (!exists()) asker->create_topic();
  });
  while (!link.persist(exists)) link.sleep(50ms);
  return link.persist([&] { return asker->topic_setting("max.message.bytes"); });
}

// A broker applies its limit on a message to a whole batch.
KafkaHandle::Properties size_limits(const std::optional<std::string>& topic_limit) {
  if (!topic_limit) return {{"batch.size", "16384"}};  // as Java's client has it
  const std::string limit =
      std::to_string(std::clamp(std::stol(*topic_limit), kLeastLimit, kLibraryLimit));
  return {{"batch.size", limit}, {"message.max.bytes", limit}};
}

class KafkaProducer final : public Producer {
 public:
  KafkaProducer(const BusAddress& address, const Host& host, Content content)
      : link_(address, host), partition_(content == Content::feed ? 0 : RD_KAFKA_PARTITION_UA) {
    KafkaHandle::Properties preferred = size_limits(prepare_topic(link_));
    preferred["queue.buffering.max.kbytes"] = "16384";
    preferred["partitioner"] = "murmur2_random";
    handle_.emplace(link_, RD_KAFKA_PRODUCER, preferred,
                    // Idempotence keeps order and drops repeats across retries, which never end.
                    KafkaHandle::Properties{{"enable.idempotence", "true"},
                                            {"enable.gapless.guarantee", "true"},
                                            {"message.timeout.ms", "0"}});
    handle_->on_delivery = [this](const rd_kafka_message_t& message) {
      has_delivered_ = true;
      if (message.err == RD_KAFKA_RESP_ERR_NO_ERROR || !refusal_.empty()) return;
      refusal_ = fmt::format("message {}, of {} bytes, was refused: {}", mark_of(message),
                             message.len, rd_kafka_err2str(message.err));
    };
  }

  void send(Message message) override {
    for (;; wait(10ms)) {
      const auto error = produce(message);
      if (error == RD_KAFKA_RESP_ERR_NO_ERROR) return;
      if (error == RD_KAFKA_RESP_ERR__QUEUE_FULL) continue;
      flush();
      if (error == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE) link_.fail_on_size(message);
      link_.fail(rd_kafka_err2str(error));
    }
  }

  void flush() override {
    do {
      rd_kafka_flush(handle_->get(), 100);
      wait(0ms);
    } while (rd_kafka_outq_len(handle_->get()) > 0);
  }

 private:
  rd_kafka_resp_err_t produce(Message& message) {
    Owned<rd_kafka_headers_t, rd_kafka_headers_destroy> headers(rd_kafka_headers_new(2));
    const auto add = [&](const char* name, const std::string& value) {
      rd_kafka_header_add(headers.get(), name, -1, value.data(), std::ssize(value));
    };
    add(kKafkaMark, message.mark);
    if (!message.run.empty()) add(kKafkaRun, message.run);
    const std::string& key = message.key ? *message.key : message.mark;
    const auto error = rd_kafka_producev(
        handle_->get(), RD_KAFKA_V_RKT(handle_->topic()), RD_KAFKA_V_PARTITION(partition_),
        RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY),
        RD_KAFKA_V_VALUE(message.bytes.data(), message.bytes.size()),
        RD_KAFKA_V_KEY(key.empty() ? nullptr : key.data(), key.size()),
        RD_KAFKA_V_HEADERS(headers.get()), RD_KAFKA_V_END);
    if (error == RD_KAFKA_RESP_ERR_NO_ERROR) {
      [[maybe_unused]] const auto* taken_by_the_library = headers.release();
    }
    return error;
  }

  void wait(std::chrono::milliseconds timeout) {
    const bool has_trouble = handle_->poll(timeout);
    if (!refusal_.empty()) link_.fail(refusal_);
    std::array<char, 512> fatal{};
    if (rd_kafka_fatal_error(handle_->get(), fatal.data(), fatal.size()) != 0) {
      link_.fail(fatal.data());
    }
    const int unacknowledged = rd_kafka_outq_len(handle_->get());
    if (std::exchange(has_delivered_, false)) {
      link_.up();
    } else if (has_trouble && unacknowledged > 0) {
      link_.down(Unreachable(handle_->trouble()));
    }
    if (unacknowledged > 0) link_.check_patience(unacknowledged);
  }

  Link link_;
  std::int32_t partition_;
  std::string refusal_;
  bool has_delivered_ = false;
  std::optional<KafkaHandle> handle_;
};

class KafkaClient final : public ClientBase {
 public:
  using ClientBase::ClientBase;

  std::vector<std::unique_ptr<Consumer>> consume(const Reading& reading) override {
    return consume_kafka(address_, host_, reading);
  }
  std::unique_ptr<Producer> produce(Content content) override {
    return std::make_unique<KafkaProducer>(address_, host_, content);
  }
  std::optional<Message> last() override { return last_in_kafka(address_, host_); }
};

}  // namespace
}  // namespace hw::connectors

hw::connectors::Client* headwater_bus_client_3(const hw::connectors::BusAddress& address,
                                               const hw::connectors::Host& host) {
  return new hw::connectors::KafkaClient(address, host);
}

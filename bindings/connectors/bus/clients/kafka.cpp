// The Kafka module, and its producer.

#include <array>
#include <utility>

#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/bus/clients/kafka_handle.hpp"

namespace hw::connectors {
namespace {

using namespace std::chrono_literals;

class KafkaProducer final : public Producer {
 public:
  KafkaProducer(const BusAddress& address, const Host& host, Content content)
      : link_(address, host), partition_(content == Content::feed ? 0 : RD_KAFKA_PARTITION_UA) {
    // Asked by a producer, a broker might make the topic itself, with any number of partitions.
    const auto asker = kafka_reader(link_, content);
    link_.persist([&] {
      if (asker->count_partitions() == 0) asker->create_topic();
    });
    while (link_.persist([&] { return asker->count_partitions(); }) == 0) link_.sleep(50ms);

    handle_.emplace(link_, RD_KAFKA_PRODUCER,
                    KafkaHandle::Properties{{"queue.buffering.max.kbytes", "16384"},
                                            {"partitioner", "murmur2_random"}},
                    // Idempotence keeps order and drops repeats across retries, which never end.
                    KafkaHandle::Properties{{"enable.idempotence", "true"},
                                            {"enable.gapless.guarantee", "true"},
                                            {"message.timeout.ms", "0"}});
    handle_->on_delivery = [this](const rd_kafka_message_t& message) {
      has_delivered_ = true;
      if (message.err == RD_KAFKA_RESP_ERR_NO_ERROR || !refusal_.empty()) return;
      refusal_ = fmt::format("message {}, of {} bytes, was refused: {}",
                             std::string_view(static_cast<char*>(message.key), message.key_len),
                             message.len, rd_kafka_err2str(message.err));
    };
  }

  void send(Message message) override {
    for (;; wait(10ms)) {
      const auto error = rd_kafka_producev(
          handle_->get(), RD_KAFKA_V_RKT(handle_->topic()), RD_KAFKA_V_PARTITION(partition_),
          RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY),
          RD_KAFKA_V_VALUE(message.bytes.data(), message.bytes.size()),
          RD_KAFKA_V_KEY(message.mark.data(), message.mark.size()),
          RD_KAFKA_V_HEADER(kKafkaMark, message.mark.data(), message.mark.size()), RD_KAFKA_V_END);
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

hw::connectors::Client* headwater_bus_client_1(const hw::connectors::BusAddress& address,
                                               const hw::connectors::Host& host) {
  return new hw::connectors::KafkaClient(address, host);
}

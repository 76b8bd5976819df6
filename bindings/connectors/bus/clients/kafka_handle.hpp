#pragma once

#include <librdkafka/rdkafka.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "bindings/connectors/bus/clients/reconnector.hpp"

namespace hw::connectors {

inline constexpr const char* kKafkaMark = "headwater-position";
inline constexpr const char* kKafkaRun = "headwater-run";

using KafkaEvent = Owned<rd_kafka_event_t, rd_kafka_event_destroy>;
using KafkaMessage = Owned<rd_kafka_message_t, rd_kafka_message_destroy>;
using KafkaPartitions =
    Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;
using KafkaQueue = Owned<rd_kafka_queue_t, rd_kafka_queue_destroy>;

inline std::string_view bytes_at(const void* data, std::size_t size) {
  return data == nullptr ? "" : std::string_view(static_cast<const char*>(data), size);
}
std::vector<MessageHeader> headers_of(const rd_kafka_message_t& message);
std::string mark_of(const rd_kafka_message_t& message);

// A librdkafka instance and its one topic. It reconnects by itself. Its questions throw
// Unreachable if they get no answer.
class KafkaHandle {
 public:
  using Properties = std::map<std::string, std::string>;

  // The user's properties override the `preferred` ones, but not those that are `required`.
  KafkaHandle(Link& link, rd_kafka_type_t type, const Properties& preferred,
              const Properties& required);

  rd_kafka_t* get() const { return handle_.get(); }
  rd_kafka_topic_t* topic() const { return topic_.get(); }

  // Runs callbacks, and returns whether a connection has failed since the last call.
  bool poll(std::chrono::milliseconds timeout);
  const std::string& trouble() const { return trouble_; }
  std::function<void(const rd_kafka_message_t&)> on_delivery;

  // 0 if there is no such topic.
  int count_partitions();
  void create_topic();
  // Nothing if the broker will not tell this user.
  std::optional<std::string> topic_setting(std::string_view name);
  // Each partition's RD_KAFKA_OFFSET_BEGINNING or RD_KAFKA_OFFSET_END; or its first offset at or
  // after a time in milliseconds, which is UINT64_MAX if it has none.
  std::vector<std::uint64_t> offsets(int partitions, std::int64_t which);

 private:
  [[noreturn]] void throw_trouble(rd_kafka_resp_err_t error);

  Link& link_;
  std::string trouble_;
  std::int32_t live_broker_ = -1;
  bool is_denied_ = false;
  bool are_all_down_ = false;
  bool has_news_ = false;
  Owned<rd_kafka_t, rd_kafka_destroy> handle_;
  Owned<rd_kafka_topic_t, rd_kafka_topic_destroy> topic_;
};

// Neither joins a group, or makes a topic by asking about it.
std::unique_ptr<KafkaHandle> kafka_reader(Link& link, Content content);
std::unique_ptr<KafkaHandle> kafka_asker(Link& link);

std::vector<std::unique_ptr<Consumer>> consume_kafka(const BusAddress& address, const Host& host,
                                                     const Reading& reading);
std::optional<Message> last_in_kafka(const BusAddress& address, const Host& host);

}  // namespace hw::connectors

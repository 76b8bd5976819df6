#include "bindings/connectors/bus/clients/kafka_handle.hpp"

#include <array>
#include <span>
#include <utility>

#include "bindings/connectors/base/failure.hpp"

namespace hw::connectors {
namespace {

constexpr int kGlanceMilliseconds = 250;
constexpr int kAnswerMilliseconds = 3000;
constexpr int kCreationMilliseconds = 15'000;

using ErrorText = std::array<char, 512>;

KafkaHandle::Properties properties_of(const BusAddress& address) {
  const BusSettings& settings = address.settings;
  KafkaHandle::Properties properties{{"client.id", "headwater"},
                                     {"socket.keepalive.enable", "true"},
                                     {"reconnect.backoff.max.ms", "5000"}};
  std::string& servers = properties["bootstrap.servers"];
  for (const BusServer& server : address.servers) {
    servers.append(servers.empty() ? "" : ",").append(server.text());
  }
  const std::string transport = settings.tls ? "ssl" : "plaintext";
  properties["security.protocol"] = settings.user.empty() ? transport : "sasl_" + transport;
  if (!settings.user.empty()) {
    properties["sasl.mechanisms"] = settings.sasl_mechanism;
    properties["sasl.username"] = settings.user;
    properties["sasl.password"] = settings.password;
  }
  properties["ssl.endpoint.identification.algorithm"] = "https";
  if (!settings.ca_file.empty()) properties["ssl.ca.location"] = settings.ca_file;
  if (!settings.cert_file.empty()) {
    properties["ssl.certificate.location"] = settings.cert_file;
    properties["ssl.key.location"] = settings.key_file;
  }
  return properties;
}

void configure(rd_kafka_conf_t* config, const KafkaHandle::Properties& properties) {
  for (const auto& [name, value] : properties) {
    // librdkafka's own message would show the value.
    const auto result = rd_kafka_conf_set(config, name.c_str(), value.c_str(), nullptr, 0);
    if (result == RD_KAFKA_CONF_UNKNOWN) refuse("librdkafka has no property {}", name);
    if (result != RD_KAFKA_CONF_OK) refuse("librdkafka refuses the value of {}", name);
  }
}

}  // namespace

std::vector<MessageHeader> headers_of(const rd_kafka_message_t& message) {
  std::vector<MessageHeader> all;
  rd_kafka_headers_t* headers = nullptr;
  if (rd_kafka_message_headers(&message, &headers) != RD_KAFKA_RESP_ERR_NO_ERROR) return all;
  const char* name = nullptr;
  const void* value = nullptr;
  std::size_t size = 0;
  while (rd_kafka_header_get_all(headers, all.size(), &name, &value, &size) ==
         RD_KAFKA_RESP_ERR_NO_ERROR) {
    all.push_back({name, std::string(bytes_at(value, size))});
  }
  return all;
}

std::string mark_of(const rd_kafka_message_t& message) {
  for (MessageHeader& header : headers_of(message)) {
    if (header.name == kKafkaMark) return std::move(header.value);
  }
  return {};
}

KafkaHandle::KafkaHandle(Link& link, rd_kafka_type_t type, const Properties& preferred,
                         const Properties& required)
    : link_(link) {
  Owned<rd_kafka_conf_t, rd_kafka_conf_destroy> config(rd_kafka_conf_new());
  configure(config.get(), properties_of(link.address()));
  configure(config.get(), preferred);
  configure(config.get(), link.address().settings.properties);
  configure(config.get(), required);
  rd_kafka_conf_set_opaque(config.get(), this);
  rd_kafka_conf_set_log_cb(config.get(), nullptr);
  rd_kafka_conf_set_error_cb(config.get(), [](rd_kafka_t*, int code, const char* why, void* self) {
    auto& handle = *static_cast<KafkaHandle*>(self);
    handle.has_news_ = true;
    handle.are_all_down_ |= code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN;
    // That all brokers are down says less than why the last one is.
    if (code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN && !handle.trouble_.empty()) return;
    handle.trouble_ = why;
    handle.is_denied_ = code == RD_KAFKA_RESP_ERR__AUTHENTICATION || code == RD_KAFKA_RESP_ERR__SSL;
  });
  if (type == RD_KAFKA_PRODUCER) {
    rd_kafka_conf_set_dr_msg_cb(config.get(),
                                [](rd_kafka_t*, const rd_kafka_message_t* message, void* self) {
                                  static_cast<KafkaHandle*>(self)->on_delivery(*message);
                                });
  }
  ErrorText error{};
  handle_.reset(rd_kafka_new(type, config.get(), error.data(), error.size()));
  if (!handle_) link.fail(error.data());
  [[maybe_unused]] const auto* taken_by_the_handle = config.release();
  topic_.reset(rd_kafka_topic_new(get(), link.address().topic.c_str(), nullptr));
  if (!topic_) link.fail(rd_kafka_err2str(rd_kafka_last_error()));
}

bool KafkaHandle::poll(std::chrono::milliseconds timeout) {
  rd_kafka_poll(get(), static_cast<int>(timeout.count()));
  return std::exchange(has_news_, false);
}

void KafkaHandle::throw_trouble(rd_kafka_resp_err_t error) {
  poll({});
  if (error == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED) throw Denied(rd_kafka_err2str(error));
  if (is_denied_) throw Denied(trouble_);
  throw Unreachable(trouble_.empty() ? rd_kafka_err2str(error) : trouble_);
}

int KafkaHandle::count_partitions() {
  const rd_kafka_metadata_t* answer = nullptr;
  const auto ask = [&](int milliseconds) {
    return rd_kafka_metadata(get(), 0, topic(), &answer, milliseconds);
  };
  // librdkafka would wait out its time for a connection, even though every broker has refused one.
  auto error = ask(kGlanceMilliseconds);
  for (int waited = kGlanceMilliseconds; error == RD_KAFKA_RESP_ERR__TRANSPORT;
       waited += kGlanceMilliseconds) {
    poll({});
    if (are_all_down_ || waited >= kAnswerMilliseconds) break;
    error = ask(kGlanceMilliseconds);
  }
  if (error == RD_KAFKA_RESP_ERR__TIMED_OUT || error == RD_KAFKA_RESP_ERR__TIMED_OUT_QUEUE) {
    error = ask(kAnswerMilliseconds);
  }
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) throw_trouble(error);
  const Owned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy> metadata(answer);
  live_broker_ = answer->orig_broker_id >= 0 || answer->broker_cnt == 0 ? answer->orig_broker_id
                                                                        : answer->brokers->id;
  trouble_.clear();
  is_denied_ = are_all_down_ = false;
  error = answer->topic_cnt == 1 ? answer->topics->err : RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
  if (error == RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION) link_.fail(rd_kafka_err2str(error));
  if (error == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED) throw_trouble(error);
  return error == RD_KAFKA_RESP_ERR_NO_ERROR ? answer->topics->partition_cnt : 0;
}

void KafkaHandle::create_topic() {
  ErrorText text{};
  const Owned<rd_kafka_NewTopic_t, rd_kafka_NewTopic_destroy> wanted(rd_kafka_NewTopic_new(
      link_.address().topic.c_str(), 1, /*the broker's default*/ -1, text.data(), text.size()));
  if (!wanted) link_.fail(text.data());
  const KafkaQueue queue(rd_kafka_queue_new(get()));
  rd_kafka_NewTopic_t* topics = wanted.get();
  rd_kafka_CreateTopics(get(), &topics, 1, nullptr, queue.get());
  const KafkaEvent event(rd_kafka_queue_poll(queue.get(), kCreationMilliseconds));
  if (!event) throw_trouble(RD_KAFKA_RESP_ERR__TIMED_OUT);
  auto error = rd_kafka_event_error(event.get());
  if (error == RD_KAFKA_RESP_ERR__TIMED_OUT || error == RD_KAFKA_RESP_ERR__TRANSPORT) {
    throw_trouble(error);
  }
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) {
    std::size_t count = 0;
    const auto* results = rd_kafka_CreateTopics_result_topics(
        rd_kafka_event_CreateTopics_result(event.get()), &count);
    if (count > 0) error = rd_kafka_topic_result_error(results[0]);
  }
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR && error != RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS) {
    link_.fail(fmt::format("cannot create the topic: {}", rd_kafka_err2str(error)));
  }
}

std::optional<std::string> KafkaHandle::topic_setting(std::string_view name) {
  const Owned<rd_kafka_ConfigResource_t, rd_kafka_ConfigResource_destroy> wanted(
      rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, link_.address().topic.c_str()));
  // By default the library asks the controller, and waits if the cluster names none.
  count_partitions();
  const Owned<rd_kafka_AdminOptions_t, rd_kafka_AdminOptions_destroy> options(
      rd_kafka_AdminOptions_new(get(), RD_KAFKA_ADMIN_OP_DESCRIBECONFIGS));
  rd_kafka_AdminOptions_set_broker(options.get(), live_broker_, nullptr, 0);
  const KafkaQueue queue(rd_kafka_queue_new(get()));
  rd_kafka_ConfigResource_t* resources = wanted.get();
  rd_kafka_DescribeConfigs(get(), &resources, 1, options.get(), queue.get());
  const KafkaEvent event(rd_kafka_queue_poll(queue.get(), kAnswerMilliseconds));
  const auto error = event ? rd_kafka_event_error(event.get()) : RD_KAFKA_RESP_ERR__TIMED_OUT;
  if (error == RD_KAFKA_RESP_ERR__TIMED_OUT || error == RD_KAFKA_RESP_ERR__TRANSPORT) {
    throw_trouble(error);
  }
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) return std::nullopt;
  std::size_t count = 0;
  const auto* answers = rd_kafka_DescribeConfigs_result_resources(
      rd_kafka_event_DescribeConfigs_result(event.get()), &count);
  if (count == 0) return std::nullopt;
  if (rd_kafka_ConfigResource_error(answers[0]) == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) {
    throw_trouble(RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART);  // that broker has yet to hear of it
  }
  const auto* entries = rd_kafka_ConfigResource_configs(answers[0], &count);
  for (const rd_kafka_ConfigEntry_t* entry : std::span(entries, count)) {
    const char* value = rd_kafka_ConfigEntry_value(entry);
    if (rd_kafka_ConfigEntry_name(entry) == name && value != nullptr) return value;
  }
  return std::nullopt;
}

std::vector<std::uint64_t> KafkaHandle::offsets(int partitions, std::int64_t which) {
  const KafkaPartitions list(rd_kafka_topic_partition_list_new(partitions));
  for (int partition = 0; partition < partitions; ++partition) {
    rd_kafka_topic_partition_list_add(list.get(), link_.address().topic.c_str(), partition)
        ->offset = which;
  }
  const auto error = rd_kafka_offsets_for_times(get(), list.get(), kAnswerMilliseconds);
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) throw_trouble(error);
  std::vector<std::uint64_t> offsets(partitions);
  for (const rd_kafka_topic_partition_t& answer : std::span(list->elems, list->cnt)) {
    if (answer.err != RD_KAFKA_RESP_ERR_NO_ERROR) throw_trouble(answer.err);
    if (answer.offset < 0 && which < 0) throw_trouble(RD_KAFKA_RESP_ERR_OFFSET_NOT_AVAILABLE);
    offsets.at(answer.partition) = answer.offset < 0 ? UINT64_MAX : answer.offset;
  }
  return offsets;
}

std::unique_ptr<KafkaHandle> kafka_reader(Link& link, Content content) {
  return std::make_unique<KafkaHandle>(
      link, RD_KAFKA_CONSUMER,
      KafkaHandle::Properties{{"fetch.wait.max.ms", "100"},
                              {"fetch.error.backoff.ms", "100"},
                              {"queued.max.messages.kbytes", "8192"},
                              {"queued.min.messages", "100000"},
                              {"check.crcs", "true"}},
      KafkaHandle::Properties{
          {"allow.auto.create.topics", "false"},
          {"enable.auto.commit", "false"},
          {"enable.auto.offset.store", "false"},
          {"enable.partition.eof", "true"},
          {"auto.offset.reset", content == Content::feed ? "earliest" : "error"}});
}

std::unique_ptr<KafkaHandle> kafka_asker(Link& link) {
  return std::make_unique<KafkaHandle>(
      link, RD_KAFKA_CONSUMER, KafkaHandle::Properties(),
      KafkaHandle::Properties{{"allow.auto.create.topics", "false"},
                              {"isolation.level", "read_uncommitted"}});
}

}  // namespace hw::connectors

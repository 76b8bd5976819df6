// bare_client fill kafka|nats PORT TOPIC FILE    sends each line of FILE as a message
// bare_client read kafka|nats PORT TOPIC COUNT   takes so many messages, and prints their bytes
//
// The bus's own library on loopback, used in its fastest way.

#include <librdkafka/rdkafka.h>
#include <nats/nats.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <span>
#include <string>

namespace {

constexpr int kPatience = 60'000;

void require(bool is_well, const char* what) {
  if (is_well) return;
  std::fprintf(stderr, "bare_client: cannot %s\n", what);
  std::_Exit(1);
}

rd_kafka_t* connect_to_kafka(rd_kafka_type_t type, const std::string& server) {
  rd_kafka_conf_t* config = rd_kafka_conf_new();
  rd_kafka_conf_set(config, "bootstrap.servers", server.c_str(), nullptr, 0);
  if (type == RD_KAFKA_PRODUCER) {
    rd_kafka_conf_set(config, "enable.idempotence", "true", nullptr, 0);
  } else {
    // With the default, it would stop fetching for a second whenever it is ahead.
    rd_kafka_conf_set(config, "queued.min.messages", "10000000", nullptr, 0);
    rd_kafka_conf_set(config, "queued.max.messages.kbytes", "2000000", nullptr, 0);
  }
  rd_kafka_t* handle = rd_kafka_new(type, config, nullptr, 0);
  require(handle != nullptr, "start librdkafka");
  return handle;
}

void fill_kafka(const std::string& server, const char* name, std::istream& lines) {
  rd_kafka_t* handle = connect_to_kafka(RD_KAFKA_PRODUCER, server);
  rd_kafka_topic_t* topic = rd_kafka_topic_new(handle, name, nullptr);
  for (std::string line; std::getline(lines, line);) {
    require(rd_kafka_produce(topic, 0, RD_KAFKA_MSG_F_COPY | RD_KAFKA_MSG_F_BLOCK, line.data(),
                             line.size(), nullptr, 0, nullptr) == 0,
            "produce");
  }
  require(rd_kafka_flush(handle, kPatience) == RD_KAFKA_RESP_ERR_NO_ERROR, "flush");
}

std::uint64_t read_kafka(const std::string& server, const char* name, long count) {
  rd_kafka_t* handle = connect_to_kafka(RD_KAFKA_CONSUMER, server);
  rd_kafka_topic_t* topic = rd_kafka_topic_new(handle, name, nullptr);
  const rd_kafka_metadata_t* metadata = nullptr;  // or it would find the leader only after a pause
  rd_kafka_metadata(handle, 0, topic, &metadata, kPatience);
  require(rd_kafka_consume_start(topic, 0, 0) == 0, "start consuming");
  std::uint64_t bytes = 0;
  for (std::array<rd_kafka_message_t*, 512> batch{}; count > 0;) {
    const long taken = rd_kafka_consume_batch(topic, 0, kPatience, batch.data(),
                                              std::min<long>(count, batch.size()));
    require(taken > 0, "consume");
    for (rd_kafka_message_t* message : std::span(batch.data(), taken)) {
      require(message->err == RD_KAFKA_RESP_ERR_NO_ERROR, "consume");
      bytes += message->len;
      rd_kafka_message_destroy(message);
    }
    count -= taken;
  }
  return bytes;
}

jsCtx* connect_to_jetstream(const std::string& server) {
  natsConnection* connection = nullptr;
  jsCtx* jetstream = nullptr;
  jsOptions options;
  jsOptions_Init(&options);
  options.PublishAsync.MaxPending = 4096;
  options.PublishAsync.StallWait = kPatience;
  require(natsConnection_ConnectTo(&connection, server.c_str()) == NATS_OK &&
              natsConnection_JetStream(&jetstream, connection, &options) == NATS_OK,
          "connect");
  return jetstream;
}

void fill_nats(const std::string& server, const char* subject, std::istream& lines) {
  jsCtx* jetstream = connect_to_jetstream(server);
  jsStreamConfig config;
  jsStreamConfig_Init(&config);
  config.Name = subject;
  require(js_AddStream(nullptr, jetstream, &config, nullptr, nullptr) == NATS_OK, "add a stream");
  for (std::string line; std::getline(lines, line);) {
    require(js_PublishAsync(jetstream, subject, line.data(), static_cast<int>(line.size()),
                            nullptr) == NATS_OK,
            "publish");
  }
  require(js_PublishAsyncComplete(jetstream, nullptr) == NATS_OK, "flush");
}

// An ordered consumer, which is the library's fastest.
std::uint64_t read_nats(const std::string& server, const char* subject, long count) {
  jsSubOptions options;
  jsSubOptions_Init(&options);
  options.Ordered = true;
  natsSubscription* subscription = nullptr;
  require(js_SubscribeSync(&subscription, connect_to_jetstream(server), subject, nullptr, &options,
                           nullptr) == NATS_OK &&
              natsSubscription_SetPendingLimits(subscription, -1, -1) == NATS_OK,
          "subscribe");
  std::uint64_t bytes = 0;
  for (; count > 0; --count) {
    natsMsg* message = nullptr;
    require(natsSubscription_NextMsg(&message, subscription, kPatience) == NATS_OK, "consume");
    bytes += natsMsg_GetDataLength(message);
    natsMsg_Destroy(message);
  }
  return bytes;
}

}  // namespace

int main(int argc, char** argv) {
  require(argc == 6, "run without five arguments");
  const bool is_kafka = std::string(argv[2]) == "kafka";
  const std::string server = std::string("127.0.0.1:") + argv[3];
  if (std::string(argv[1]) == "fill") {
    std::ifstream lines(argv[5]);
    (is_kafka ? fill_kafka : fill_nats)(server, argv[4], lines);
  } else {
    const long count = std::strtol(argv[5], nullptr, 10);
    std::puts(std::to_string((is_kafka ? read_kafka : read_nats)(server, argv[4], count)).c_str());
  }
  std::fflush(stdout);
  std::_Exit(0);  // closing is no part of consuming
}

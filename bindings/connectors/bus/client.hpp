// What the command asks of a bus. Each client is a module that is loaded when a URL names it, as
// the client libraries and OpenSSL would cost every other run several megabytes.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bindings/connectors/bus/address.hpp"
#include "bindings/connectors/rows/bus_status.hpp"
#include "bindings/connectors/rows/topic_options.hpp"

namespace hw::connectors {

struct MessageHeader {
  std::string name;
  std::string value;
};

struct Message {
  std::string bytes;
  std::string mark;  // the sender's note of which message this is; it travels beside it
  std::string run;   // of a result that is sent; likewise
  // Kafka's. One that is sent without a key has its mark for one, and an empty key is left out.
  std::optional<std::string> key;

  // Of one that was received:
  std::string topic;
  std::uint64_t number = 0;          // an offset or a sequence number
  std::optional<std::int64_t> time;  // in microseconds, as the bus has it
  std::vector<MessageHeader> headers;
  bool is_tombstone = false;  // it has no value, and says that its key is deleted
  bool is_retained = false;   // MQTT's: it was published before the subscription
};

// Reads one partition in order, giving no message twice, however often it has to connect again.
class Consumer {
 public:
  enum class State : std::uint8_t {
    message,
    quiet,   // the bus has just confirmed that there is nothing to read
    behind,  // there may be more, but it has not arrived, or the connection is lost
    ended,
  };

  virtual ~Consumer() = default;

  // Never blocks. Without a message, call it again when the descriptor is readable.
  virtual State next(Message& message) = 0;
  virtual int descriptor() const = 0;
  virtual BusStatus status() const = 0;

  // No message from here on has been given, and all before have. Nothing if the bus cannot replay.
  virtual std::optional<std::uint64_t> position() const = 0;
  // What tells the topic that has been read from another of the same name. Checkpoints store it.
  virtual std::string identity() const { return {}; }
  // Only before the first `next`. Fails if the bus no longer has that position, or if `identity`,
  // which may be empty, is another topic's.
  virtual void start_at(std::uint64_t position, const std::string& identity) = 0;
  // Tells the consumer group, if there is one, soon.
  virtual void commit(std::uint64_t /*position*/) {}

  // Whether a message replaces the earlier ones of its key.
  virtual bool is_compacted() const { return false; }
  virtual int partition() const { return 0; }
  // For the partitions that the topic has gained. Until one of its consumers has been asked for
  // these, none gives a message that is newer than they are.
  virtual std::vector<std::unique_ptr<Consumer>> take_new_partitions() { return {}; }
};

// Sends in order. While the bus is away, both calls wait for it, unless the command is interrupted.
class Producer {
 public:
  virtual ~Producer() = default;

  virtual void send(Message message) = 0;
  // Returns when the bus has acknowledged every message.
  virtual void flush() = 0;
};

// A feed lies in one partition, and shows its own gaps, so messages that are gone are no error.
enum class Content : bool { rows, feed };

struct Reading {
  Content content = Content::rows;
  TopicOptions options{};
  bool is_lookup = false;
  bool wants_headers = false;  // and keys
};

class Client {
 public:
  virtual ~Client() = default;

  // One for each partition. Waits for the topic, unless it is to stop at the end.
  virtual std::vector<std::unique_ptr<Consumer>> consume(const Reading& reading) = 0;
  // Creates the topic if there is none.
  virtual std::unique_ptr<Producer> produce(Content content) = 0;
  // The newest message of a feed, if there is one.
  virtual std::optional<Message> last() = 0;
};

// What a module needs of the command. Any thread may call these.
struct Host {
  void (*say)(std::string_view message);
  int (*interrupted)();
};

// Connects only when asked for something. What it makes may outlive it.
std::unique_ptr<Client> load_client(const BusAddress& address);

}  // namespace hw::connectors

// All that a module exports. The number changes whenever this header or one that it includes does.
extern "C" [[gnu::visibility("default")]] hw::connectors::Client* headwater_bus_client_3(
    const hw::connectors::BusAddress& address, const hw::connectors::Host& host);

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

namespace hw::connectors {

struct Message {
  std::string bytes;
  std::string mark;          // the sender's note of which message this is; it travels beside it
  std::string topic;         // of one that was received
  std::uint64_t number = 0;  // likewise: an offset, a sequence number, or a count from 1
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

  // No message from here on has been given, and all before have. Nothing if the bus cannot replay.
  virtual std::optional<std::uint64_t> position() const = 0;
  // Only before the first `next`. Fails if the bus no longer has that position.
  virtual void start_at(std::uint64_t position) = 0;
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
  bool stop_at_end = false;  // at what the topic holds now
};

class Client {
 public:
  virtual ~Client() = default;

  // One for each partition, from the oldest message. Waits for the topic, unless it is to stop.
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

// All that a module exports. The number changes whenever this header or address.hpp does.
extern "C" [[gnu::visibility("default")]] hw::connectors::Client* headwater_bus_client_1(
    const hw::connectors::BusAddress& address, const hw::connectors::Host& host);

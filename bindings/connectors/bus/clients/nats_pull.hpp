#pragma once

#include <optional>
#include <string>

#include "bindings/connectors/bus/clients/nats_connection.hpp"

namespace hw::connectors {

// A consumer on the server that lasts as long as its connection. Nothing is acknowledged: the
// reader knows its own position, and after any trouble makes a new consumer that starts there.
class NatsPull {
 public:
  // With neither, it is the oldest message.
  struct Start {
    std::uint64_t sequence = 0;
    std::int64_t second = 0;  // since 1970
  };
  struct Delivered {
    NatsMessage message;
    std::uint64_t sequence;
    std::int64_t time;
    std::uint64_t pending;  // later messages on the subject, when it was sent
  };

  NatsPull(NatsConnection& connection, const Link& link, const Start& start);
  NatsPull(const NatsPull&) = delete;
  ~NatsPull();

  // The sequence number at which it began to look.
  std::uint64_t first() const { return first_; }
  void request();
  // Nothing once the request is used up or has expired.
  std::optional<Delivered> next();
  // Whether `next` will return without waiting.
  bool has_next();
  // Whether the last message arrived since this last said so. If it did, what the caller then
  // learns from the server holds for all that have arrived by now.
  bool is_news();
  // Whether the server has nothing more on the subject. Only between requests.
  bool is_caught_up();

 private:
  bool ends_request(natsMsg* status) const;

  NatsConnection& connection_;
  const Link& link_;
  std::string reply_;
  std::string name_;
  std::uint64_t first_ = 0;
  std::int64_t most_messages_ = 0;  // these three of a request
  std::int64_t most_bytes_ = 0;
  std::int64_t expiry_ = 0;
  NatsSubscription subscription_;

  std::uint64_t requests_ = 0;
  std::string request_reply_;
  std::int64_t owed_ = 0;
  std::uint64_t queued_ = 0;  // at least
  std::uint64_t received_ = 0;
  std::uint64_t known_ = 0;
};

}  // namespace hw::connectors

#pragma once

#include <nats/nats.h>

#include <string>

#include "bindings/connectors/bus/clients/reconnector.hpp"

namespace hw::connectors {

inline constexpr const char* kNatsMark = "Headwater-Position";
inline constexpr const char* kNatsRun = "Headwater-Run";
inline constexpr auto kNoJsError = static_cast<jsErrCode>(0);

using NatsMessage = Owned<natsMsg, natsMsg_Destroy>;
using NatsSubscription = Owned<natsSubscription, natsSubscription_Destroy>;

// One connection, and the JetStream stream that covers the subject. It does not reconnect: after
// Unreachable, its owner makes another and goes on from what it knows to be stored.
class NatsConnection {
 public:
  struct Stream {
    std::uint64_t first = 0;
    std::uint64_t end = 0;
    std::int64_t created = 0;
    bool keeps_what_is_read = true;
    bool has_other_subjects = false;
    bool is_clustered = false;
    std::int64_t most_message_bytes = 0;  // with headers
    std::chrono::nanoseconds duplicate_window{};
  };

  explicit NatsConnection(Link& link);

  natsConnection* get() const { return connection_.get(); }
  jsCtx* jetstream() const { return jetstream_.get(); }
  const char* stream() const { return stream_.c_str(); }

  // Returns false if no stream covers the subject.
  bool find_stream();
  void create_stream();
  Stream describe_stream();
  // These are null if there is no such message. NATS 2.9 crashes if it is asked for one while the
  // stream is being created, so ask only for a sequence number below the stream's `end`.
  NatsMessage last();  // on the subject
  NatsMessage message_at(std::uint64_t sequence);
  // A subscription without limits to `prefix`.*, for replies.
  NatsSubscription subscribe(const std::string& prefix);
  // Throws Unreachable if nothing comes for some seconds, or if nobody listened to the request.
  NatsMessage receive(natsSubscription& subscription);
  // Sends what has been published at once, where the library would wait a millisecond.
  void flush() const;

  // Whether the same request may succeed later.
  static bool may_pass(jsErrCode code);
  // Throws Unreachable, or fails if the server has refused for good.
  void check(natsStatus status, jsErrCode code = kNoJsError) const;

 private:
  Link& link_;
  Owned<natsConnection, natsConnection_Destroy> connection_;
  Owned<jsCtx, jsCtx_Destroy> jetstream_;
  std::string stream_;
};

// Empty if there is none.
std::string_view header_of(natsMsg* message, const char* name);
std::vector<MessageHeader> headers_of(natsMsg* message);
inline std::string_view bytes_of(natsMsg* message) {
  return {natsMsg_GetData(message), static_cast<std::size_t>(natsMsg_GetDataLength(message))};
}

std::unique_ptr<Consumer> consume_nats(const BusAddress& address, const Host& host,
                                       const Reading& reading);
std::unique_ptr<Producer> produce_nats(const BusAddress& address, const Host& host);

}  // namespace hw::connectors

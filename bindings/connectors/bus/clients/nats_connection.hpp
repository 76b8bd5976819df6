#pragma once

#include <nats/nats.h>

#include <string>

#include "bindings/connectors/bus/clients/reconnector.hpp"

namespace hw::connectors {

inline constexpr const char* kNatsMark = "Headwater-Position";
inline constexpr auto kNoJsError = static_cast<jsErrCode>(0);

using NatsMessage = Owned<natsMsg, natsMsg_Destroy>;

// One connection, and the JetStream stream that covers the subject. It does not reconnect: after
// Unreachable, its owner makes another and goes on from what it knows to be stored.
class NatsConnection {
 public:
  struct Range {
    std::uint64_t first;
    std::uint64_t end;
  };

  explicit NatsConnection(Link& link);

  natsConnection* get() const { return connection_.get(); }
  jsCtx* jetstream() const { return jetstream_.get(); }
  const char* stream() const { return stream_.c_str(); }

  // Returns false if no stream covers the subject.
  bool find_stream();
  void create_stream();
  Range range();
  // Null if the stream has nothing on the subject.
  NatsMessage last();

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
Message message_of(natsMsg* message, std::uint64_t sequence);

std::unique_ptr<Consumer> consume_nats(const BusAddress& address, const Host& host,
                                       const Reading& reading);

}  // namespace hw::connectors

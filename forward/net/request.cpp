#include "forward/net/request.hpp"

#include "forward/wire/wire.hpp"

namespace hw {
namespace {

constexpr std::uint16_t kRequestVersion = 1;

std::optional<RunId> read_id(capnp::Data::Reader bytes) {
  const auto id = RunId::from_bytes(view_of(bytes));
  if (!id && bytes.size() != 0) fail(Code::corrupt, "an id in a request is not 16 bytes");
  return id;
}

}  // namespace

Request Request::decode(std::string_view bytes) {
  const Words words = copy_to_words("a request", bytes);
  return reading("a request", [&] {
    UntrustedMessage message(words);
    const auto from = message.getRoot<wire::Request>();
    if (from.getVersion() != kRequestVersion) {
      fail(Code::unsupported, "a request has format version {}, but this server reads only {}",
           from.getVersion(), kRequestVersion);
    }
    Request request{from.isLeave() ? Kind::leave : Kind::progress, from.getCredit(),
                    read_id(from.getRun()), from.getTaken()};
    if (!from.isSubscribe()) return request;

    const auto subscription = from.getSubscribe();
    request.kind = Kind::subscribe;
    request.start = {read_id(subscription.getRun()), subscription.getSequence(),
                     subscription.getNow(), subscription.getInStep()};
    request.or_latest = subscription.getOrLatest();
    request.name = read_id(subscription.getName());
    request.frame_version = std::max(kPlainVersion, subscription.getFrameVersion());
    return request;
  });
}

std::string Request::encode() const {
  NewMessage message(32);
  auto to = message.initRoot<wire::Request>();
  to.setVersion(kRequestVersion);
  to.setCredit(credit);
  if (run) to.setRun(data_of(*run));
  to.setTaken(taken);
  if (kind == Kind::leave) to.setLeave();
  if (kind == Kind::subscribe) {
    auto subscription = to.initSubscribe();
    if (start.run) subscription.setRun(data_of(*start.run));
    subscription.setSequence(start.sequence);
    subscription.setNow(start.now);
    subscription.setInStep(start.in_step);
    subscription.setOrLatest(or_latest);
    subscription.setFrameVersion(frame_version);
    if (name) subscription.setName(data_of(*name));
  }
  return std::string(view_of(capnp::messageToFlatArray(message).asBytes()));
}

}  // namespace hw

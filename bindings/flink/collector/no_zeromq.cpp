#include "bindings/connectors/base/failure.hpp"
#include "bindings/flink/collector/listen.hpp"

namespace hw::flink {

void listen(const std::string&, const std::map<std::string, std::string>&, const Answerer&) {
  connectors::fail("this build of Headwater has no ZeroMQ, which a collector needs");
}

}  // namespace hw::flink

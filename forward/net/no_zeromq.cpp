#include "forward/net/net.hpp"

namespace hw {
namespace {

[[noreturn]] void refuse() { fail(Code::unsupported, "this build of Headwater has no ZeroMQ"); }

}  // namespace

BoundOutlet serve(const std::string&, const Options&, const RunId&, const std::function<void()>&) {
  refuse();
}

BoundOutlet publish(const std::string&, const Options&, const RunId&,
                    const std::function<void()>&) {
  refuse();
}

std::shared_ptr<FrameSource> subscribe(const std::string&, const Options&, const StartPosition&) {
  refuse();
}

std::shared_ptr<FrameSource> listen_to_publisher(const std::string&, const Options&) { refuse(); }

void make_keys(char*, char*) { refuse(); }

}  // namespace hw

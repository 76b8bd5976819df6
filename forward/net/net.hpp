#pragma once

#include <functional>
#include <memory>
#include <string>

#include "forward/live/frame_source.hpp"
#include "forward/live/outlet.hpp"
#include "runtime/base/options.hpp"

// All that ZeroMQ does for a feed. In a build without it, each throws Code::unsupported.
namespace hw {

struct BoundOutlet {
  std::unique_ptr<Outlet> outlet;
  std::string endpoint;  // with any wildcard filled in
};

BoundOutlet serve(const std::string& endpoint, const Options& options, const RunId& run,
                  const std::function<void()>& changed);
BoundOutlet publish(const std::string& endpoint, const Options& options, const RunId& run,
                    const std::function<void()>& changed);

std::shared_ptr<FrameSource> subscribe(const std::string& endpoint, const Options& options,
                                       const StartPosition& start);
std::shared_ptr<FrameSource> listen_to_publisher(const std::string& endpoint,
                                                 const Options& options);

// Each gets 40 characters and a zero.
void make_keys(char* public_key, char* secret_key);

}  // namespace hw

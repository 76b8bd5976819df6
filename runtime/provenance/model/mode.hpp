#pragma once

#include <string>

#include "runtime/base/error.hpp"
#include "runtime/base/options.hpp"

namespace hw {

enum class Mode { off, backward, forward };

// Reads the `provenance` option of a pipeline or tracker.
inline Mode provenance_mode(const Options& options, bool has_feed) {
  const std::string name = options.text("provenance", has_feed ? "forward" : "backward");
  if (name != "off" && name != "backward" && name != "forward") {
    fail(Code::invalid_option, "option provenance is '{}', but must be off, backward or forward",
         name);
  }
  if (has_feed != (name == "forward")) {
    fail(Code::invalid_option, "provenance is {}, which {}", name,
         has_feed ? "cannot fill a feed" : "needs a feed");
  }
  return has_feed ? Mode::forward : name == "off" ? Mode::off : Mode::backward;
}

// Throws unless a checkpoint was made in the mode in which it is restored.
inline void expect_mode(Mode saved, Mode now) {
  constexpr const char* kNames[] = {"off", "backward", "forward"};
  if (saved == now) return;
  fail(Code::invalid_argument, "the checkpoint was made with provenance {}",
       kNames[static_cast<std::size_t>(saved)]);
}

}  // namespace hw

#pragma once

#include <string>
#include <string_view>

#include "forward/live/frame_source.hpp"

namespace hw {

// What a subscriber says to `serve`. The schema explains the fields.
struct Request {
  enum class Kind { progress, subscribe, leave };

  // Throws Code::corrupt or Code::unsupported.
  static Request decode(std::string_view bytes);
  std::string encode() const;

  Kind kind = Kind::progress;
  std::uint32_t credit = 0;
  std::optional<RunId> run;
  std::uint64_t taken = 0;

  StartPosition start;
  bool or_latest = false;
  std::optional<RunId> name;
  std::uint16_t frame_version = kPlainVersion;
};

}  // namespace hw

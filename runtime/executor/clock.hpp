#pragma once

#include <chrono>
#include <optional>

#include "runtime/base/time.hpp"

namespace hw::engine {

// The host's clocks, or the caller's in place of both.
class Clock {
 public:
  void set(Time now) {
    // The steady clock goes on from where it was, and never back.
    steady_ = steady() + (given_ ? std::max<Duration>(now - *given_, 0) : 0);
    given_ = now;
  }

  Time wall() const { return given_ ? *given_ : read<std::chrono::system_clock>(); }
  Time steady() const { return given_ ? steady_ : read<std::chrono::steady_clock>(); }

 private:
  template <class Source>
  static Time read() {
    using std::chrono::microseconds;
    return std::chrono::duration_cast<microseconds>(Source::now().time_since_epoch()).count();
  }

  std::optional<Time> given_;
  Time steady_ = 0;
};

}  // namespace hw::engine

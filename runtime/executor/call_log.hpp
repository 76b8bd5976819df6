#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <utility>

#include "runtime/base/time.hpp"
#include "runtime/provenance/columnar/chunk.hpp"

namespace hw::engine {

// Something that was done to a pipeline. Given the same rows, the same calls make the same results
// with the same ids, so a log of them lets a restored pipeline replay its steps exactly.
struct Call {
  // The numbers are stored in journals.
  enum class Kind : std::uint8_t {
    // These change a partition or table, and nothing follows from it yet.
    open = 1,
    wake = 2,
    time_out = 3,
    drift = 4,  // the table's watermark moved to `time`
    mark = 5,   // no change: the last number is `count`, and the watermark `time`
    // After each of these, the operators advance.
    push = 6,  // `count` rows, with the host's clock at `time`
    malformed = 7,
    advance = 8,  // to `time`
    idle = 9,
    close = 10,
    finish = 11,
    tick = 12,
    // What the caller took.
    pull = 13,
    pull_rejections = 14,
    limit = 15,    // results wait to be pulled under a memory limit of `count`
    upgrade = 16,  // a run that was restored from a checkpoint of version 1 leaves its rules behind
  };

  // Whether it bears on what the operators compute, and so is recorded.
  bool is_input() const { return kind <= Kind::tick && kind != Kind::mark; }

  Kind kind = Kind::open;
  std::uint32_t table = 0;  // its stream's index
  std::uint32_t partition = 0;
  std::uint64_t count = 0;
  Time time = 0;
};

// What comes with a call.
struct Payload {
  Views columns{};
  const std::uint64_t* numbers = nullptr;
  std::string_view message{};
  const BatchOwner* owner = nullptr;  // of the columns, if they have been handed over
};

// Calls in a few bytes each. What take() gives can be read alone, or put end to end.
class CallLog {
 public:
  void add(const Call& call);
  std::size_t size() const { return bytes_.size(); }
  std::string take() { return std::exchange(bytes_, {}); }

  // Throws Code::corrupt.
  static std::deque<Call> read(std::string_view bytes);

 private:
  std::string bytes_;
  Time last_time_ = 0;
};

}  // namespace hw::engine

#pragma once

#include "forward/packing/result_batch.hpp"
#include "forward/wire/strides.hpp"

// The `result` events of version 1. Both classes borrow some Explanations, and go through their
// results in order.
namespace hw {

class ResultSizer {
 public:
  // What version 1 cannot hold takes more than this, which leaves room for padding.
  static constexpr std::size_t kMostWords = kMaxEventBytes / kWordBytes - 8192;

  struct Size {
    std::size_t words;
    bool is_exact;
  };

  void open(const Explanations& results);
  // The most words that the next event takes in a message of one segment. Up to `roughly`, the
  // answer may assume that each id needs a range of its own, which saves reading them.
  Size next(std::size_t roughly);

 private:
  const Explanations* all_ = nullptr;
  std::size_t next_ = 0;
  StepCursor steps_;
};

class ResultEncoder {
 public:
  void open(const Explanations& results);
  void write_next(wire::Event::Builder event);

 private:
  const Explanations* all_ = nullptr;
  std::size_t next_ = 0;
  StepCursor steps_;
  std::vector<StridedRange> ranges_;
};

}  // namespace hw

#pragma once

#include "runtime/operators/dataflow.hpp"

namespace hw::engine {

// Keeps a pipeline to its `memory_limit`. It decides how many rows may enter before memory must be
// measured again, so that the pipeline stops close to the limit without measuring for every row.
class MemoryLimit {
 public:
  MemoryLimit(Context& context, const Dataflow& dataflow);
  MemoryLimit(const MemoryLimit&) = delete;
  MemoryLimit& operator=(const MemoryLimit&) = delete;

  // False if results or rejections must be pulled first. Throws if that would not help.
  bool has_room();
  // What may enter at once, after has_room().
  std::size_t allowed_rows() const;
  std::size_t allowed_text_bytes() const;
  void count(std::size_t rows, std::size_t text_bytes) {
    rows_ += rows;
    text_bytes_ += text_bytes;
  }

  // The most that a call which is under way may hold. It cannot be taken back, so it gets more.
  std::size_t ceiling() const;

 private:
  bool measure();
  void require_below_ceiling(std::size_t working_bytes) const;

  Context& context_;
  const Dataflow& dataflow_;
  const std::size_t limit_;
  std::size_t held_ = 0;
  std::size_t allowed_ = 0;
  std::size_t rows_ = 0;  // since the last measure
  std::size_t text_bytes_ = 0;
};

}  // namespace hw::engine

#pragma once

#include "runtime/executor/executor.hpp"

namespace hw::engine {

// Rows that were pushed one at a time, and wait to go through the operators as a batch. A caller
// cannot tell: they go through before any call that could show the difference.
//
// A row is QUIET if it can cause no result and no event of the feed. Other rows wait only where
// there is neither a feed nor a memory limit, and then only until the next pull.
class StagedRows {
 public:
  explicit StagedRows(Executor& executor) : executor_(executor) {}

  bool empty() const { return size_ == 0; }
  bool are_quiet() const { return are_quiet_; }

  // False if the row cannot wait, or not with those that do. `number` is NULL to count on.
  bool add(Source& source, std::span<const Value> row, const std::uint64_t* number);
  // The same as the first of new rows, once the caller has made sure that the source may have one.
  bool add_first(Source& source, std::span<const Value> row, const std::uint64_t* number);

  // Calls push(source, columns, count, numbers, now) with the rows, if there are any.
  template <class Push>
  void take(const Push& push) {
    if (empty()) return;
    const std::size_t count = std::exchange(size_, 0);
    are_quiet_ = true;
    push(*source_, columns_->views(), count, numbers_.empty() ? nullptr : numbers_.data(), now_);
  }

 private:
  bool append(std::span<const Value> row, const std::uint64_t* number);
  bool is_quiet(Time time);

  Executor& executor_;
  Source* source_ = nullptr;
  std::optional<Columns> columns_;
  Buffer<std::uint64_t> numbers_;
  std::size_t size_ = 0;
  bool are_quiet_ = true;

  // Set with the first row.
  std::int32_t time_column_ = -1;
  bool must_be_quiet_ = false;
  bool has_feed_ = false;
  std::size_t most_rows_ = 0;
  std::size_t text_bytes_left_ = 0;
  Time now_ = 0;           // the host's clock
  Time latest_ = 0;        // a later row may be from the future, which a later clock must decide
  Time quiet_before_ = 0;  // a row from then on may close a window
  Time newest_ = 0;        // a later row moves the watermark
  Time earliest_ = 0;      // an earlier row is late
};

}  // namespace hw::engine

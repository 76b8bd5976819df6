#pragma once

#include "forward/lookup/input_finder.hpp"

namespace hw {

class BlockReader;

// Gives the results of a run that meet a condition, reading only the blocks that may have one.
class ResultCursor {
 public:
  static constexpr std::uint32_t kAnyView = UINT32_MAX;

  // A result has a number, a time or an edge between `first` and `last`, as the key's kind says.
  struct Condition {
    SegmentIndex::Key key;
    std::uint64_t first = 0;
    std::uint64_t last = 0;
    // The segments whose damage may hide such a result.
    std::size_t first_segment = 0;
    std::size_t last_segment = SIZE_MAX;
  };

  ResultCursor(RunIndexPtr run, const Condition& condition);
  ResultCursor(ResultCursor&&) noexcept;
  ~ResultCursor();

  // Borrowed until the next call and without `input_rows`, or NULL after the last. It throws where
  // some may have been lost, and then goes on with the rest.
  const Trace* next();
  // The same trace, with its input rows.
  const Trace& explain();

  const RunIndex& run() const { return *run_; }
  // The last that it has reported, or empty.
  const std::string& damage() const { return reported_; }

 private:
  bool open_next_block();
  bool find_in_block();
  void report(const std::string& damage);

  RunIndexPtr run_;
  Condition condition_;
  InputFinder inputs_;

  BlockPosition position_;
  std::size_t next_span_ = 0;
  std::unique_ptr<BlockReader> reader_;
  std::string reported_;

  Trace trace_;
  bool has_result_ = false;
  bool is_explained_ = false;
};

}  // namespace hw

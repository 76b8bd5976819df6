#pragma once

#include "forward/lookup/input_finder.hpp"

namespace hw {

class ResultCursor;
using ResultCursorPtr = std::unique_ptr<ResultCursor>;

// Gives the results of a run that meet a condition, reading only the blocks that may have one.
class ResultCursor {
 public:
  static constexpr std::uint32_t kAnyView = UINT32_MAX;

  // A result has a number, a time or an edge between `first` and `last`, as the key's kind says.
  // The key's stream stands for its namesakes too.
  struct Condition {
    SegmentIndex::Key key;
    std::uint64_t first = 0;
    std::uint64_t last = 0;
    // The segments whose damage may hide such a result.
    std::size_t first_segment = 0;
    std::size_t last_segment = SIZE_MAX;
  };

  static ResultCursorPtr open(RunIndexPtr run, const Condition& condition);
  ~ResultCursor();

  // Borrowed until the next call, or NULL after the last. It throws where some may have been lost,
  // and then goes on with the rest.
  const RowView* next();
  // The one that `next` gave last. There must have been one.
  const RowView& current() const { return result_.value(); }
  // Stands at the same result.
  const ExplanationCursor& explain();

  const RunIndex& run() const { return *run_; }
  // The last that it has reported, or empty.
  const std::string& damage() const { return reported_; }

 private:
  struct Block;

  ResultCursor(RunIndexPtr run, const Condition& condition);

  bool is_meant(std::uint32_t stream) const;
  bool may_hold(const SegmentIndex::Span& span) const;
  bool may_hold(const ResultSummary& results) const;
  bool meets(const Explanations& all, std::size_t result) const;

  bool open_next_block();
  bool find_in_block();
  bool find_in_batch();
  void read_ancestry();
  void report(const std::string& damage);

  RunIndexPtr run_;
  Condition condition_;
  std::vector<std::uint32_t> streams_;  // those that its key stands for
  InputFinder inputs_;

  EventPosition position_;
  std::size_t next_span_ = 0;
  std::unique_ptr<Block> block_;
  std::string reported_;

  // The results of the event at `position_`. Their ancestry is read only when it is needed.
  ResultBatch batch_;
  std::size_t next_in_batch_ = 0;
  std::size_t batch_size_ = 0;
  bool has_ancestry_ = false;
  ResultBatch ancestry_;
  ExplanationCursor why_;
  std::size_t passed_by_why_ = 0;

  std::optional<RowView> result_;
  bool is_explained_ = false;
};

}  // namespace hw

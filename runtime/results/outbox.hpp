#pragma once

#include <deque>
#include <optional>
#include <string>

#include "runtime/checkpoint/archive.hpp"
#include "runtime/results/results.hpp"

namespace hw::engine {

struct Rejection {
  Reason reason;
  const Stream* stream;
  std::vector<InputId> inputs;
  Time time = kNoTime;
  std::string message;
  Duration lateness = 0;
  std::optional<InputId> moved_by;
  std::string cells{};  // of the one input, from pack_row; empty if there are none
};

// What waits for the caller to pull it.
class Outbox {
 public:
  explicit Outbox(Ancestry& ancestry) : ancestry_(ancestry) {}

  // Copies the batch's rows, and pins `refs`.
  void add(const Stream& view, const Batch& batch, std::uint64_t first_number, Refs refs);
  void add(Rejection rejection);

  // Lets go of the results that were pulled last.
  void drop_pulled();
  const Results* pull();
  const Results* pulled() const { return pulled_ ? &*pulled_ : nullptr; }
  std::vector<Rejection> pull_rejections();

  bool has_results() const { return !results_.empty(); }
  bool empty() const { return results_.empty() && !pulled_ && rejections_.empty(); }
  bool has_rejections() const { return !rejections_.empty(); }
  std::size_t waiting_weight() const { return waiting_weight_; }
  std::size_t rejection_bytes() const { return rejection_bytes_; }
  std::size_t bytes_held() const { return result_bytes_ + rejection_bytes_; }

  void save(Saver& saver) const;
  void load(Loader& loader, std::span<const Stream> streams);

 private:
  void count_in(const Results& results);

  Ancestry& ancestry_;
  std::deque<Results> results_;
  std::optional<Results> pulled_;
  std::vector<Rejection> rejections_;
  std::size_t result_bytes_ = 0;
  std::size_t waiting_weight_ = 0;
  std::size_t rejection_bytes_ = 0;
};

}  // namespace hw::engine

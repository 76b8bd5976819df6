#pragma once

#include <map>
#include <mutex>

#include "runtime/operators/dataflow.hpp"

namespace hw::engine {

// A copy of a pipeline's figures that other threads may read. A pipeline has no thread that could
// make one later, so the counts are copied after every call. Bytes held take longer to find, and
// are measured at intervals.
class SharedStats final : public FigureSource {
 public:
  explicit SharedStats(std::span<const Stream> streams) : streams_(streams) {}

  // For the pipeline's thread. `now` is a steady clock's. The first update returns true.
  bool update(const Dataflow& dataflow, Time now, bool is_last);
  // When to update again, although nothing more happens; or kEndOfTime.
  Time deadline() const { return is_measured_ ? kEndOfTime : next_measure_; }
  // Replaces the share of another worker, which has an entry for each stream.
  void set_share(std::uint32_t worker, const std::vector<Stats>& share);

  std::vector<std::string> streams() const override;
  std::optional<std::int64_t> find(std::string_view stream, Stat stat) const override;

 private:
  Stats total(std::size_t stream) const;

  const std::span<const Stream> streams_;
  Time next_measure_ = kNoTime;
  bool is_measured_ = true;  // since the counts last changed

  mutable std::mutex mutex_;
  std::map<std::string_view, std::size_t> indices_;  // by name
  std::vector<Stats> own_;
  std::map<std::uint32_t, std::vector<Stats>> shares_;
};

}  // namespace hw::engine

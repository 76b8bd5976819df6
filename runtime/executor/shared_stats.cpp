#include "runtime/executor/shared_stats.hpp"

namespace hw::engine {
namespace {

constexpr Duration kMeasureEvery = 50 * kMillisecond;

}  // namespace

bool SharedStats::update(const Dataflow& dataflow, Time now, bool is_last) {
  const std::lock_guard lock(mutex_);
  const bool is_first = indices_.empty();
  if (is_first) {
    for (const Stream& stream : streams_) indices_[stream.name] = stream.index;
  }
  if (is_last || now >= next_measure_) {
    own_ = dataflow.stats();
    next_measure_ = now + kMeasureEvery;
    is_measured_ = true;
    return is_first;
  }
  for (const Stream& stream : streams_) {
    Stats counts = dataflow.counts(stream);
    counts.bytes_held = own_[stream.index].bytes_held;
    is_measured_ = is_measured_ && counts == own_[stream.index];
    own_[stream.index] = counts;
  }
  return false;
}

void SharedStats::set_share(std::uint32_t worker, const std::vector<Stats>& share) {
  const std::lock_guard lock(mutex_);
  shares_[worker] = share;
}

std::vector<std::string> SharedStats::streams() const {
  std::vector<std::string> names(streams_.size());
  std::ranges::transform(streams_, names.begin(), &Stream::name);
  return names;
}

std::optional<std::int64_t> SharedStats::find(std::string_view stream, Stat stat) const {
  const std::lock_guard lock(mutex_);
  if (stream.empty()) {
    std::vector<Stats> totals(own_.size());
    for (std::size_t index = 0; index < totals.size(); ++index) totals[index] = total(index);
    return figure_of(streams_, totals, stat);
  }
  const auto found = indices_.find(stream);
  if (found == indices_.end()) return std::nullopt;
  return figure_of(streams_[found->second], total(found->second), stat);
}

Stats SharedStats::total(std::size_t stream) const {
  Stats sum = own_[stream];
  for (const auto& [worker, share] : shares_) sum.add(share[stream]);
  return sum;
}

}  // namespace hw::engine

#include "runtime/operators/stats.hpp"

#include <algorithm>

namespace hw::engine {

void Stats::add(const Stats& other) {
  rows_in += other.rows_in;
  rows_out += other.rows_out;
  rows_rejected += other.rows_rejected;
  std::ranges::transform(rejected.counts, other.rejected.counts, rejected.counts.begin(),
                         std::plus());
  bytes_held += other.bytes_held;
}

std::optional<std::int64_t> figure_of(const Stream& stream, const Stats& stats, Stat stat) {
  switch (stat) {
    case Stat::rows_in:
      return stats.rows_in;
    case Stat::rows_out:
      return stats.rows_out;
    case Stat::rows_rejected:
      return stats.rows_rejected;
    case Stat::bytes_held:
      return stats.bytes_held;
    case Stat::watermark:
      return stats.watermark;
    case Stat::lagging_partition:
      return stats.lagging_partition ? std::int64_t{*stats.lagging_partition} : -1;
    case Stat::rejected_late:
      return stats.rejected[Reason::late];
    case Stat::rejected_future:
      return stats.rejected[Reason::future];
    case Stat::rejected_malformed:
      return stats.rejected[Reason::malformed];
    case Stat::rejected_error:
      return stats.rejected[Reason::error];
    case Stat::results:
      if (stream.kind == StreamKind::output) return stats.rows_out;
      break;
    case Stat::replaying:
    case Stat::live_inputs:
    case Stat::journal_bytes:
    case Stat::subscribers:
    case Stat::noted_at:
      break;
  }
  return std::nullopt;
}

std::optional<std::int64_t> figure_of(std::span<const Stream> streams, std::span<const Stats> stats,
                                      Stat stat) {
  if (stat == Stat::lagging_partition || stat == Stat::rows_out) return std::nullopt;
  Stats whole{.watermark = kEndOfTime};
  for (const Stream& stream : streams) {
    Stats share = stats[stream.index];
    if (stream.kind != StreamKind::table) share.rows_in = 0;
    if (stream.kind != StreamKind::output) share.rows_out = 0;
    whole.add(share);
    whole.watermark = std::min(whole.watermark, share.watermark);
  }
  return figure_of(Stream{.kind = StreamKind::output}, whole, stat);
}

}  // namespace hw::engine

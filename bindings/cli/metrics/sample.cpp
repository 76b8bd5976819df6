#include "bindings/cli/metrics/sample.hpp"

#include <algorithm>

namespace hw::cli {

void read_figure(const headwater::Feed& feed, std::string_view stream, headwater_stat stat,
                 Figures& into) {
  try {
    into.insert_or_assign(stat, feed.stat(stream, stat));
  } catch (const headwater::Error& error) {
    if (error.code() != HEADWATER_NOT_FOUND) throw;
  }
}

void Sample::add(const Sample& other) {
  // A worker that waits for subscribers holds up all the others.
  due = due == Clock::time_point::max() ? due : std::min(due, other.due);
  for (std::size_t index = 0; index < streams.size(); ++index) {
    for (auto& [stat, value] : streams[index].figures) {
      const std::int64_t share = other.streams[index].figures.at(stat);
      if (stat == HEADWATER_WATERMARK) {
        value = std::min(value, share);
      } else if (stat != HEADWATER_LAGGING_PARTITION) {
        value += share;
      }
    }
  }
  topics.insert(topics.end(), other.topics.begin(), other.topics.end());
}

}  // namespace hw::cli

#include "bindings/cli/run/stats.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/base/spelling.hpp"
#include "bindings/connectors/base/console.hpp"

namespace hw::cli {

void Stats::sample_state() {
  states_.clear();
  for (const headwater::Stream stream : pipeline_.streams()) {
    const std::string_view name = stream.name();
    const std::int64_t watermark = pipeline_.stat(name, HEADWATER_WATERMARK);
    const auto oldest = pipeline_.oldest_input(name);
    const std::int64_t lagging =
        stream->kind == HEADWATER_TABLE ? pipeline_.stat(name, HEADWATER_LAGGING_PARTITION) : -1;
    states_.push_back({std::to_string(pipeline_.stat(name, HEADWATER_BYTES_HELD)),
                       oldest ? headwater::to_string(oldest->id) : "-",
                       watermark == HEADWATER_NO_TIME ? "-"
                       : watermark == INT64_MAX       ? "ended"
                                                      : format_time(watermark),
                       lagging < 0 ? "-" : fmt::format("partition {}", lagging)});
  }
}

void Stats::print() const {
  constexpr std::size_t kColumns = 8;
  std::vector<std::array<std::string, kColumns>> rows{{"stream", "rows in", "rows out", "rejected",
                                                       "bytes held", "oldest input", "watermark",
                                                       "held back by"}};
  const auto streams = pipeline_.streams();
  for (std::size_t index = 0; index < states_.size(); ++index) {
    const std::string_view name = streams[index].name();
    const auto count = [&](headwater_stat stat) {
      return std::to_string(pipeline_.stat(name, stat));
    };
    const auto& [held, oldest, watermark, lagging] = states_[index];
    rows.push_back({std::string(name), count(HEADWATER_ROWS_IN), count(HEADWATER_ROWS_OUT),
                    count(HEADWATER_ROWS_REJECTED), held, oldest, watermark, lagging});
  }

  std::array<std::size_t, kColumns> widths{};
  for (const auto& row : rows) {
    for (std::size_t at = 0; at + 1 < kColumns; ++at)
      widths[at] = std::max(widths[at], row[at].size());
  }
  std::string table = heading_;
  for (const auto& row : rows) {
    table += '\n';
    for (std::size_t at = 0; at < kColumns; ++at) {
      const std::string padding(widths[at] - std::min(widths[at], row[at].size()), ' ');
      const bool is_number = at >= 1 && at <= 4;
      table.append("  ").append(is_number ? padding + row[at] : row[at] + padding);
    }
  }
  say(table);
}

}  // namespace hw::cli

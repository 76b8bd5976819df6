#include "bindings/cli/run/stats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/base/spelling.hpp"
#include "bindings/connectors/base/console.hpp"

namespace hw::cli {

void Stats::sample_state() {
  states_.clear();
  for (const headwater::Stream stream : pipeline_.streams()) {
    const std::string_view name = stream.name();
    const auto oldest = pipeline_.oldest_input(name);
    states_.push_back({name, pipeline_.stat(name, HEADWATER_BYTES_HELD),
                       oldest ? std::optional(oldest->id) : std::nullopt,
                       pipeline_.stat(name, HEADWATER_WATERMARK),
                       pipeline_.stat(name, HEADWATER_LAGGING_PARTITION)});
  }
}

void Stats::print() const {
  if (format_ == Format::jsonl) {
    say_verbatim(json());
  } else {
    say(table());
  }
}

std::string Stats::json() const {
  const auto now = std::chrono::floor<headwater::Duration>(std::chrono::system_clock::now());
  std::string out =
      fmt::format(R"({{"event":"stats","time":"{}")", format_time(now.time_since_epoch().count()));
  if (worker_) out += fmt::format(R"(,"worker":{})", *worker_);
  out += R"(,"streams":[)";
  for (const State& state : states_) {
    const auto count = [&](headwater_stat stat) { return pipeline_.stat(state.name, stat); };
    append_json_string(out += &state == states_.data() ? R"({"name":)" : R"(,{"name":)",
                       state.name);
    out += fmt::format(R"(,"rows_in":{},"rows_out":{},"rejected":{},"bytes_held":{})",
                       count(HEADWATER_ROWS_IN), count(HEADWATER_ROWS_OUT),
                       count(HEADWATER_ROWS_REJECTED), state.bytes_held);
    out += R"(,"oldest_input":)";
    if (state.oldest_input) {
      append_json_id(out, *state.oldest_input);
    } else {
      out += "null";
    }
    const bool has_ended = state.watermark == INT64_MAX;
    const bool has_time = !has_ended && state.watermark != HEADWATER_NO_TIME;
    out +=
        fmt::format(R"(,"watermark":{},"ended":{},"lagging_partition":{}}})",
                    has_time ? '"' + format_time(state.watermark) + '"' : "null", has_ended,
                    state.lagging_partition < 0 ? "null" : std::to_string(state.lagging_partition));
  }
  return out += "]}";
}

std::string Stats::table() const {
  constexpr std::size_t kColumns = 8;
  std::vector<std::array<std::string, kColumns>> rows{{"stream", "rows in", "rows out", "rejected",
                                                       "bytes held", "oldest input", "watermark",
                                                       "held back by"}};
  for (const auto& [name, held, oldest, watermark, lagging] : states_) {
    const auto count = [this, stream = name](headwater_stat stat) {
      return std::to_string(pipeline_.stat(stream, stat));
    };
    rows.push_back({std::string(name), count(HEADWATER_ROWS_IN), count(HEADWATER_ROWS_OUT),
                    count(HEADWATER_ROWS_REJECTED), std::to_string(held),
                    oldest ? headwater::to_string(*oldest) : "-",
                    watermark == HEADWATER_NO_TIME ? "-"
                    : watermark == INT64_MAX       ? "ended"
                                                   : format_time(watermark),
                    lagging < 0 ? "-" : fmt::format("partition {}", lagging)});
  }

  std::array<std::size_t, kColumns> widths{};
  for (const auto& row : rows) {
    for (std::size_t at = 0; at + 1 < kColumns; ++at)
      widths[at] = std::max(widths[at], row[at].size());
  }
  std::string text = worker_ ? fmt::format("statistics of worker {}", *worker_) : "statistics";
  for (const auto& row : rows) {
    text += '\n';
    for (std::size_t at = 0; at < kColumns; ++at) {
      const std::string padding(widths[at] - std::min(widths[at], row[at].size()), ' ');
      const bool is_number = at >= 1 && at <= 4;
      text.append("  ").append(is_number ? padding + row[at] : row[at] + padding);
    }
  }
  return text;
}

}  // namespace hw::cli

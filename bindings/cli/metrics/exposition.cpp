#include "bindings/cli/metrics/exposition.hpp"

#include <fmt/format.h>

#include "runtime/base/format.hpp"

namespace hw::cli {
namespace {

std::string label(std::string_view name, std::string_view value) {
  std::string text = fmt::format("{}=\"", name);
  for (const char byte : value) {
    if (byte == '\\' || byte == '"' || byte == '\n') text += '\\';
    text += byte == '\n' ? 'n' : byte;
  }
  return text += '"';
}

double seconds(std::int64_t microseconds) { return static_cast<double>(microseconds) / 1e6; }

// The series of one metric, whose heading is written with the first of them.
class Family {
 public:
  Family(std::string& out, std::string_view name, std::string_view help)
      : out_(out), name_(name), help_(help) {}

  template <class Number>
  void add(std::string_view labels, Number value) {
    const auto to = std::back_inserter(out_);
    if (!std::exchange(has_heading_, true)) {
      fmt::format_to(to, "# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help_,
                     name_.ends_with("_total") ? "counter" : "gauge");
    }
    if (labels.empty()) {
      fmt::format_to(to, "{} {}\n", name_, value);
    } else {
      fmt::format_to(to, "{}{{{}}} {}\n", name_, labels, value);
    }
  }

 private:
  std::string& out_;
  std::string_view name_;
  std::string_view help_;
  bool has_heading_ = false;
};

// Visits the figure of the whole and of each stream, where there is one, with its labels.
template <class Visit>
void for_each(const Sample& sample, headwater_stat stat, const Visit& visit) {
  if (sample.whole.contains(stat)) visit("", sample.whole.at(stat));
  for (const Sample::Stream& stream : sample.streams) {
    if (!stream.figures.contains(stat)) continue;
    visit(label("stream", stream.name) + ',' + label("kind", stream_kind_name(stream.kind)),
          stream.figures.at(stat));
  }
}

void add_figures(std::string& out, const Sample& sample) {
  const auto add = [&](headwater_stat stat, std::string_view name, std::string_view help) {
    Family family(out, name, help);
    for_each(sample, stat, [&](const std::string& labels, std::int64_t value) {
      if (value >= 0) family.add(labels, value);
    });
  };
  add(HEADWATER_ROWS_IN, "headwater_rows_in_total", "Rows that a table or view was given.");
  add(HEADWATER_ROWS_OUT, "headwater_rows_out_total", "Rows that a table or view passed on.");
  add(HEADWATER_RESULTS, "headwater_results_total", "Results of an output.");
  add(HEADWATER_BYTES_HELD, "headwater_held_bytes", "Memory in state and ancestry.");
  add(HEADWATER_LAGGING_PARTITION, "headwater_lagging_partition",
      "The number of the partition that holds a table's watermark back.");
  add(HEADWATER_LIVE_INPUTS, "headwater_live_inputs",
      "Inputs that have caused a result, and may cause more.");
  add(HEADWATER_JOURNAL_BYTES, "headwater_journal_bytes", "The size of the journal's segments.");
  add(HEADWATER_SUBSCRIBERS, "headwater_subscribers", "Subscribers that are being served.");
}

void add_rejections(std::string& out, const Sample& sample) {
  Family family(out, "headwater_rows_rejected_total", "Rows that a table or view rejected.");
  const auto add = [&](headwater_stat stat, headwater_reason reason) {
    for_each(sample, stat, [&](const std::string& labels, std::int64_t count) {
      family.add(labels + ',' + label("reason", reason_name(reason)), count);
    });
  };
  add(HEADWATER_REJECTED_LATE, HEADWATER_REASON_LATE);
  add(HEADWATER_REJECTED_FUTURE, HEADWATER_REASON_FUTURE);
  add(HEADWATER_REJECTED_MALFORMED, HEADWATER_REASON_MALFORMED);
  add(HEADWATER_REJECTED_ERROR, HEADWATER_REASON_ERROR);
}

void add_watermarks(std::string& out, const Sample& sample) {
  const auto add = [&](std::string_view name, std::string_view help, const auto& value_of) {
    Family family(out, name, help);
    for_each(sample, HEADWATER_WATERMARK, [&](const std::string& labels, std::int64_t time) {
      if (time != HEADWATER_NO_TIME && time != INT64_MAX) family.add(labels, value_of(time));
    });
  };
  const auto now = std::chrono::floor<headwater::Duration>(std::chrono::system_clock::now());
  add("headwater_watermark_timestamp_seconds", "The watermark, since 1970.", seconds);
  add("headwater_watermark_lag_seconds", "How far the watermark is behind the host's clock.",
      [&](std::int64_t time) { return seconds(now.time_since_epoch().count() - time); });
}

void add_topics(std::string& out, const Sample& sample) {
  const auto labels = [](const Sample::Topic& topic) {
    return fmt::format(R"({},kind="table",partition="{}")", label("stream", topic.table),
                       topic.partition);
  };
  Family lag(out, "headwater_bus_lag_messages", "Messages of a topic that are yet to be read.");
  for (const Sample::Topic& topic : sample.topics) {
    if (topic.status.lag) lag.add(labels(topic), *topic.status.lag);
  }
  Family connected(out, "headwater_bus_connected", "1 while a topic's bus can be reached.");
  for (const Sample::Topic& topic : sample.topics) {
    connected.add(labels(topic), topic.status.is_connected ? 1 : 0);
  }
}

void add_age(Family family, std::optional<Sample::Clock::time_point> since) {
  if (since) family.add("", std::chrono::duration<double>(Sample::Clock::now() - *since).count());
}

}  // namespace

std::string exposition_of(const Sample& sample, bool is_healthy) {
  std::string out;
  Family(out, "headwater_healthy", "1 while /health answers 200.").add("", is_healthy ? 1 : 0);
  add_figures(out, sample);
  add_rejections(out, sample);
  add_watermarks(out, sample);
  add_topics(out, sample);
  add_age({out, "headwater_checkpoint_age_seconds", "The time since the last checkpoint."},
          sample.checkpointed);
  add_age({out, "headwater_job_report_age_seconds", "The time since the Flink job last reported."},
          sample.job_heard);
  return out;
}

}  // namespace hw::cli

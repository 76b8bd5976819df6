#include <fmt/core.h>

#include <optional>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/commands/commands.hpp"
#include "bindings/cli/metrics/metrics_server.hpp"
#include "bindings/connectors/base/console.hpp"
#include "bindings/connectors/base/interrupt.hpp"
#include "bindings/flink/collector/collector.hpp"
#include "bindings/flink/collector/listen.hpp"

namespace hw::cli {
namespace {

constexpr std::chrono::milliseconds kSampleEvery{500};

Sample sample_of(const flink::Collector::Status& status, Sample::Clock::time_point due) {
  Sample sample{.activity = status.job_heard_at ? "running" : "waiting for a job",
                .due = due,
                .checkpointed = status.saved_at,
                .job_heard = status.job_heard_at};
  for (const headwater_stat stat : kFeedStats) read_figure(status.feed, "", stat, sample.whole);
  read_figure(status.feed, "", HEADWATER_BYTES_HELD, sample.whole);
  for (const auto& [name, kind] : status.streams) {
    Figures figures;
    for (const headwater_stat stat : {HEADWATER_ROWS_IN, HEADWATER_ROWS_OUT, HEADWATER_RESULTS}) {
      read_figure(status.feed, name, stat, figures);
    }
    sample.streams.push_back({name, kind, std::move(figures)});
  }
  return sample;
}

}  // namespace

int collect(const CollectArguments& arguments) {
  const auto metrics = MetricsServer::start(arguments.metrics);
  catch_interrupts();
  std::optional<flink::Collector> collector;
  const auto start = [&](const std::string& endpoint) {
    collector.emplace(arguments.outlets.journal.directory,
                      [&](headwater::Feed& feed) { attach_outlets(feed, arguments.outlets); });
    say(fmt::format("collecting at {}", endpoint));
  };
  Sample::Clock::time_point next_sample;
  const auto tick = [&] {
    collector->tick();
    if (!metrics || Sample::Clock::now() < next_sample) return;
    next_sample = Sample::Clock::now() + kSampleEvery;
    metrics->publish(0, sample_of(collector->status(), next_sample));
  };
  flink::listen(arguments.endpoint, server_settings(arguments.outlets.server),
                {.bound = start,
                 .answer = [&](std::string_view report) { return collector->take(report); },
                 .tick = tick});
  collector->stop();
  return 0;
}

}  // namespace hw::cli

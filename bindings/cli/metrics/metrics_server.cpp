#include "bindings/cli/metrics/metrics_server.hpp"

#include <fmt/core.h>

#include "bindings/cli/metrics/exposition.hpp"
#include "bindings/cli/metrics/health.hpp"
#include "bindings/connectors/base/console.hpp"

namespace hw::cli {

std::unique_ptr<MetricsServer> MetricsServer::start(const std::string& address,
                                                    std::size_t workers) {
  if (address.empty()) return nullptr;
  auto made = std::make_unique<MetricsServer>(http::parse_address("--metrics", address), workers);
  connectors::say(fmt::format("metrics at http://{}/metrics", made->server_.address().text()));
  return made;
}

MetricsServer::MetricsServer(const http::Address& address, std::size_t workers)
    : workers_(workers),
      server_(address, [this](const http::Request& request) { return answer(request); }) {}

void MetricsServer::publish(std::uint32_t worker, Sample sample) {
  auto shared = std::make_shared<const Sample>(std::move(sample));
  const std::lock_guard lock(samples_mutex_);
  samples_[worker].swap(shared);
}

void MetricsServer::watch(const headwater::Feed* feed, bool has_same_streams) {
  const std::lock_guard lock(feed_mutex_);
  feed_ = feed;
  has_same_streams_ = has_same_streams;
}

http::Response MetricsServer::answer(const http::Request& request) {
  if (request.path != "/metrics" && request.path != "/health") {
    return {.status = 404, .body = "there are only /metrics and /health\n"};
  }
  if (request.method != "GET") {
    return {.status = 405, .body = "use GET\n", .headers = {{"Allow", "GET, HEAD"}}};
  }
  std::optional<Sample> sample = merged();
  const Health health = health_of(sample, Sample::Clock::now());
  if (request.path == "/health") {
    return {.status = health.is_healthy ? 200U : 503U, .body = health.reason + '\n'};
  }
  if (sample) add_feed(*sample);
  return {.content_type = "text/plain; version=0.0.4; charset=utf-8",
          .body = exposition_of(std::move(sample).value_or(Sample()), health.is_healthy)};
}

// Nothing until every worker has begun.
std::optional<Sample> MetricsServer::merged() {
  std::unique_lock lock(samples_mutex_);
  const auto samples = samples_;
  lock.unlock();
  if (samples.size() < workers_) return std::nullopt;
  Sample all = *samples.begin()->second;
  for (auto other = std::next(samples.begin()); other != samples.end(); ++other) {
    all.add(*other->second);
  }
  return all;
}

void MetricsServer::add_feed(Sample& sample) {
  const std::lock_guard lock(feed_mutex_);
  if (feed_ == nullptr) return;
  for (const headwater_stat stat : kFeedStats) read_figure(*feed_, "", stat, sample.whole);
  if (!has_same_streams_) return;
  for (Sample::Stream& stream : sample.streams) {
    for (const auto& [stat, sampled] : stream.figures) {
      read_figure(*feed_, stream.name, stat, stream.figures);
    }
  }
}

}  // namespace hw::cli

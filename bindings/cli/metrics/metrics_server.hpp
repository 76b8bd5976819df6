#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "bindings/cli/metrics/sample.hpp"
#include "bindings/http/server.hpp"

namespace hw::cli {

// Serves /metrics and /health, from the samples of this process's workers. Any thread may call it.
class MetricsServer {
 public:
  // Listens at the HOST:PORT of --metrics, and says where. Null if that is empty.
  static std::unique_ptr<MetricsServer> start(const std::string& address, std::size_t workers = 1);
  MetricsServer(const http::Address& address, std::size_t workers);

  // Never waits for a scrape.
  void publish(std::uint32_t worker, Sample sample);
  // Has scrapes ask a feed too, or no longer if it is null. A feed answers even while its pipeline
  // waits for subscribers. `has_same_streams` unless its figures cover other workers as well.
  void watch(const headwater::Feed* feed, bool has_same_streams = false);

 private:
  http::Response answer(const http::Request& request);
  std::optional<Sample> merged();
  void add_feed(Sample& sample);

  const std::size_t workers_;
  std::mutex samples_mutex_;
  std::map<std::uint32_t, std::shared_ptr<const Sample>> samples_;  // by worker

  std::mutex feed_mutex_;
  const headwater::Feed* feed_ = nullptr;
  bool has_same_streams_ = false;

  http::Server server_;  // last, as its threads use the rest
};

}  // namespace hw::cli

#include "tests/integration/cluster/workers.hpp"

#include <gtest/gtest.h>

namespace headwater::test {

Workers::Workers(std::string_view sql, std::uint32_t workers, std::string_view mode,
                 std::uint64_t seed)
    : random_(seed) {
  const bool has_feed = mode == "forward";
  for (std::uint32_t worker = 0; worker < workers; ++worker) {
    const Options options{{"provenance", has_feed && worker > 0 ? "backward" : mode}};
    check(headwater_host_set_topology(options.get(), worker, workers, has_feed ? 1 : 0));
    workers_.emplace_back(sql, options, has_feed && worker == 0);
  }
  std::size_t count = 0;
  check(headwater_host_count_channels(workers_[0]->get(), &count));
  channels_.resize(count, {std::vector(workers, Progress{INT64_MIN, INT64_MIN}),
                           std::vector<std::deque<InFlight>>(std::size_t{workers} * workers)});
}

void Workers::assign(const std::string& table, std::uint32_t partition, std::uint32_t reader) {
  for (Query& worker : workers_) {
    const Source source = worker.source(table, partition);
    if (&worker != &workers_[reader]) check(headwater_host_mark_remote(worker->get(), source));
  }
}

void Workers::step() {
  const std::size_t worker = random_() % workers_.size();
  if (random_() % 4 != 0) send(worker);
  receive(worker, false);
}

void Workers::settle() {
  for (std::size_t round = 0; round <= channels_.size() + 1; ++round) {
    for (std::size_t worker = 0; worker < workers_.size(); ++worker) send(worker);
    for (std::size_t worker = 0; worker < workers_.size(); ++worker) receive(worker, true);
  }
}

void Workers::finish() {
  for (Query& worker : workers_) worker->finish();
  settle();
}

void Workers::send(std::size_t worker) {
  using Messages = std::vector<std::pair<std::uint32_t, std::string>>;
  const std::size_t count = workers_.size();
  for (std::size_t number = 0; number < channels_.size(); ++number) {
    Messages messages;
    const auto keep = [](void* all, std::uint32_t to, headwater_text message) {
      static_cast<Messages*>(all)->emplace_back(to, view(message));
    };
    check(headwater_host_send(workers_[worker]->get(), number, keep, &messages));
    Progress& promised = channels_[number].promised[worker];
    for (const auto& [address, message] : messages) {
      sent.push_back(message);
      for (std::size_t to = 0; to < count; ++to) {
        if (address == HEADWATER_HOST_EVERYONE_ELSE ? to == worker : to != address) continue;
        channels_[number].queues[to * count + worker].push_back({message, promised});
      }
    }
    const Progress before = promised;
    check(headwater_host_local_progress(workers_[worker]->get(), number, &promised));
    EXPECT_GE(promised.watermark, before.watermark);
    EXPECT_GE(promised.horizon, before.horizon);
  }
}

void Workers::receive(std::size_t worker, bool takes_all) {
  const std::size_t count = workers_.size();
  std::vector<Progress> reached;
  for (Channel& channel : channels_) {
    Progress least{INT64_MAX, INT64_MAX};
    for (std::size_t from = 0; from < count; ++from) {
      std::deque<InFlight>& queue = channel.queues[worker * count + from];
      for (; !queue.empty() && (takes_all || random_() % 4 != 0); queue.pop_front()) {
        check(headwater_host_receive(workers_[worker]->get(), reached.size(),
                                     text(queue.front().message)));
      }
    }
    std::vector<Progress> bounds = channel.promised;
    for (const auto& queue : channel.queues) {
      if (!queue.empty()) bounds.push_back(queue.front().promised);
    }
    for (const auto [watermark, horizon] : bounds) {
      least = {std::min(least.watermark, watermark), std::min(least.horizon, horizon)};
    }
    reached.push_back(least);
  }
  check(headwater_host_advance(workers_[worker]->get(), reached.data(), reached.size()));
}

}  // namespace headwater::test

#include "tests/integration/cluster/crew.hpp"

#include <gtest/gtest.h>

namespace headwater::test {

Crew::Crew(std::string_view sql, std::uint32_t workers, std::string_view mode, std::uint64_t seed)
    : random_(seed) {
  const bool has_feed = mode == "forward";
  for (std::uint32_t worker = 0; worker < workers; ++worker) {
    const Options options{{"provenance", has_feed && worker > 0 ? "backward" : mode}};
    check(headwater_host_enlist(options.get(), worker, workers, has_feed ? 1 : 0));
    workers_.emplace_back(sql, options, has_feed && worker == 0);
  }
  std::size_t count = 0;
  check(headwater_host_count_links(workers_[0]->get(), &count));
  links_.resize(count, {std::vector(workers, Progress{INT64_MIN, INT64_MIN}),
                        std::vector<std::deque<InFlight>>(std::size_t{workers} * workers)});
}

void Crew::assign(const std::string& table, std::uint32_t partition, std::uint32_t reader) {
  for (Query& worker : workers_) {
    const Source source = worker.source(table, partition);
    if (&worker != &workers_[reader]) check(headwater_host_disown(worker->get(), source));
  }
}

void Crew::step() {
  const std::size_t worker = random_() % workers_.size();
  if (random_() % 4 != 0) send(worker);
  receive(worker, false);
}

void Crew::settle() {
  for (std::size_t round = 0; round <= links_.size() + 1; ++round) {
    for (std::size_t worker = 0; worker < workers_.size(); ++worker) send(worker);
    for (std::size_t worker = 0; worker < workers_.size(); ++worker) receive(worker, true);
  }
}

void Crew::finish() {
  for (Query& worker : workers_) worker->finish();
  settle();
}

void Crew::send(std::size_t worker) {
  using Parcels = std::vector<std::pair<std::uint32_t, std::string>>;
  const std::size_t count = workers_.size();
  for (std::size_t number = 0; number < links_.size(); ++number) {
    Parcels parcels;
    const auto keep = [](void* all, std::uint32_t to, headwater_text parcel) {
      static_cast<Parcels*>(all)->emplace_back(to, view(parcel));
    };
    check(headwater_host_take(workers_[worker]->get(), number, keep, &parcels));
    Progress& promised = links_[number].promised[worker];
    for (const auto& [address, parcel] : parcels) {
      sent.push_back(parcel);
      for (std::size_t to = 0; to < count; ++to) {
        if (address == HEADWATER_HOST_EVERYONE_ELSE ? to == worker : to != address) continue;
        links_[number].queues[to * count + worker].push_back({parcel, promised});
      }
    }
    const Progress before = promised;
    check(headwater_host_promise(workers_[worker]->get(), number, &promised));
    EXPECT_GE(promised.watermark, before.watermark);
    EXPECT_GE(promised.horizon, before.horizon);
  }
}

void Crew::receive(std::size_t worker, bool takes_all) {
  const std::size_t count = workers_.size();
  std::vector<Progress> reached;
  for (Link& link : links_) {
    Progress least{INT64_MAX, INT64_MAX};
    for (std::size_t from = 0; from < count; ++from) {
      std::deque<InFlight>& queue = link.queues[worker * count + from];
      for (; !queue.empty() && (takes_all || random_() % 4 != 0); queue.pop_front()) {
        check(headwater_host_give(workers_[worker]->get(), reached.size(),
                                  text(queue.front().parcel)));
      }
    }
    std::vector<Progress> bounds = link.promised;
    for (const auto& queue : link.queues) {
      if (!queue.empty()) bounds.push_back(queue.front().promised);
    }
    for (const auto [watermark, horizon] : bounds) {
      least = {std::min(least.watermark, watermark), std::min(least.horizon, horizon)};
    }
    reached.push_back(least);
  }
  check(headwater_host_reach(workers_[worker]->get(), reached.data(), reached.size()));
}

}  // namespace headwater::test

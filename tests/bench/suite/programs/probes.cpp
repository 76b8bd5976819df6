// The figures that only a program around the library can see.

#include <algorithm>
#include <chrono>
#include <cinttypes>
#include <future>
#include <thread>

#include "tests/bench/suite/programs/embedded.hpp"

namespace hw::bench {
namespace {

using namespace std::chrono_literals;

// Pushes the rows of one time together, as they would arrive, and then calls `after(time)`.
template <class After>
void push_in_step(Table& table, headwater::Pipeline& pipeline, After after) {
  const headwater::Source source = open_table(pipeline);
  for (std::size_t row = 0; row < table.size();) {
    const std::int64_t time = table.time(row);
    std::size_t end = row;
    while (end < table.size() && table.time(end) == time) ++end;
    while (row < end) row += pipeline.push_batch(source, table.slice(row, end - row));
    after(time);
  }
}

std::int64_t nanoseconds_now() { return std::chrono::steady_clock::now().time_since_epoch() / 1ns; }

// Each result says when its row was pushed.
std::vector<std::int64_t> receive(headwater::Reader& reader, std::size_t count) {
  std::vector<std::int64_t> delays;
  while (delays.size() < count) {
    const headwater::Events events = reader.next(1min);
    const std::int64_t now = nanoseconds_now();
    require(!events.empty(), "the subscriber missed some results");
    for (const headwater::Event event : events) {
      if (event.kind() != HEADWATER_EVENT_RESULT) continue;
      delays.push_back(now - event.explanation().result()["sent"].integer());
    }
  }
  return delays;
}

}  // namespace

void probe_idle(Arguments arguments) {
  Table table(simulate(arguments.subspan(2)));
  headwater::Feed feed;
  feed.journal(arguments[0]);
  headwater::Pipeline pipeline(arguments[1], {{"keep_results", "false"}}, &feed);
  push_in_step(table, pipeline, [](std::int64_t) {});
  feed.drain();
  std::this_thread::sleep_for(200ms);
  pipeline.poll();
  std::printf("{\"resident\": %" PRId64 "}\n", memory_status("VmRSS:"));
}

void probe_latency(Arguments arguments) {
  const std::size_t count = std::stoul(arguments[0]);
  require(count > 0, "SAMPLES must be positive");
  headwater::Feed feed;
  if (arguments.size() > 1) feed.journal(arguments[1]);
  auto reader = headwater::Reader::open(feed.serve("tcp://127.0.0.1:*"));
  headwater::Pipeline pipeline(
      "CREATE TABLE pings (ts TIMESTAMP, sent BIGINT) WITH (event_time = 'ts');"
      "SELECT ts, sent FROM pings WHERE sent > 0",
      {{"keep_results", "false"}}, &feed);
  const headwater::Source source = open_table(pipeline);

  auto subscriber = std::async(std::launch::async, receive, std::ref(reader), count);
  require(feed.wait_for_subscribers(1, 1min), "the subscriber did not connect");
  for (std::size_t ping = 0; ping < count; ++ping) {
    std::this_thread::sleep_for(1ms);
    pipeline.push(source, {headwater::Time(1ms * ping), nanoseconds_now()});
  }
  pipeline.finish();
  std::vector<std::int64_t> delays = subscriber.get();
  std::ranges::sort(delays);
  std::printf("{\"median\": %" PRId64 ", \"p99\": %" PRId64 "}\n", delays[count / 2],
              delays[count * 99 / 100]);
}

// Inputs that only the end of the stream would expire are left out.
void probe_expiry(Arguments arguments) {
  Table table(simulate(arguments.subspan(1)));
  headwater::Feed feed;
  auto reader = headwater::Reader::attach(feed);
  headwater::Pipeline pipeline(arguments[0], {{"keep_results", "false"}}, &feed);
  std::int64_t count = 0, total = 0, longest = 0;
  push_in_step(table, pipeline, [&](std::int64_t now) {
    for (auto events = reader.next(0s); !events.empty(); events = reader.next(0s)) {
      for (const headwater::Event event : events) {
        if (event.kind() != HEADWATER_EVENT_EXPIRED) continue;
        for (const headwater::Row input : event.rows()) {
          const std::int64_t life = (now - input->time) / kSecond;
          ++count;
          total += life;
          longest = std::max(longest, life);
        }
      }
    }
  });
  require(count > 0, "no input expired");
  std::printf("{\"inputs\": %" PRId64 ", \"total\": %" PRId64 ", \"longest\": %" PRId64 "}\n",
              count, total, longest);
}

void probe_sizes(Arguments arguments) {
  Table table(simulate(arguments.subspan(1)));
  headwater::Pipeline pipeline(arguments[0]);
  std::int64_t state = 0;
  std::size_t edges = 0;
  const auto survey = [&](std::int64_t) {
    while (const auto results = pipeline.pull()) {
      for (std::size_t row = 0; row < results->size(); ++row) {
        edges += pipeline.why(row)->input_count;
      }
    }
    std::int64_t held = 0;
    for (const headwater::Stream stream : pipeline.streams()) {
      held += pipeline.stat(stream.name(), HEADWATER_BYTES_HELD);
    }
    state = std::max(state, held);
  };
  push_in_step(table, pipeline, survey);
  pipeline.finish();
  survey(0);
  std::printf("{\"state\": %" PRId64 ", \"edges\": %zu}\n", state, edges);
}

}  // namespace hw::bench

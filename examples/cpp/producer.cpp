// Runs a SQL query over simulated smart meters, and says which readings caused each alert.
// Given a ZeroMQ endpoint, it also serves its feed there to subscriber.cpp.
//
//   producer [ENDPOINT]

#include <chrono>
#include <headwater.hpp>
#include <iostream>
#include <optional>
#include <thread>

namespace {

using namespace std::chrono;

constexpr int kMeters = 200;
constexpr int kDays = 3;
constexpr sys_days kStart = 2024y / January / 1;

constexpr const char* kQuery = R"(
  CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, wh BIGINT) WITH (event_time = 'ts');
  CREATE VIEW idle AS
    SELECT meter, window_time FROM TUMBLE(readings, ts, INTERVAL '1 day')
    GROUP BY meter, window_time HAVING sum(wh) = 0;
  CREATE VIEW blackouts AS
    SELECT count(*) AS meters FROM TUMBLE(idle, window_time, INTERVAL '1 day')
    GROUP BY window_start HAVING count(*) > 7)";

// Meters 40 to 47 lose power on the second day. House 7 is empty, which is no cause for alarm.
int simulate(int meter, int hour) {
  if (meter == 7 && hour < 24) return 0;
  return meter / 8 == 5 && hour / 24 == 1 ? 0 : 100 + (meter * 37 + hour * 11) % 400;
}

void print(const headwater::Explanation& why) {
  std::cout << "ALERT " << why.result().id() << ": " << why.result()["meters"].integer()
            << " meters used nothing all day. Why?\n";
  for (const headwater::Row idle : why.steps()) {
    std::cout << "  meter " << idle["meter"].integer() << " was idle:";
    for (const headwater::Row reading : {idle.parents()[0], idle.parents()[1]}) {
      std::cout << ' ' << reading.id() << " = " << reading["wh"].integer() << " Wh,";
    }
    std::cout << " and " << idle.parents().size() - 2 << " more\n";
  }
}

void explain_alerts(headwater::Pipeline& pipeline) {
  while (const auto results = pipeline.pull()) {
    for (std::size_t row = 0; row < results->size(); ++row) print(pipeline.why(row));
  }
}

}  // namespace

int main(int argc, char** argv) try {
  std::optional<headwater::Feed> feed;
  if (argc > 1) {
    feed.emplace().serve(argv[1]);
    feed->wait_for_subscribers(1);
  }
  headwater::Pipeline pipeline(kQuery, {}, feed ? &*feed : nullptr);
  const auto readings = pipeline.open_source("readings");

  std::cout << "Simulating a neighbourhood of " << kMeters
            << " smart meters that report every hour.\n";
  for (int hour = 0; hour < 24 * kDays; ++hour) {
    for (int meter = 0; meter < kMeters; ++meter) {
      pipeline.push(readings, {kStart + hours(hour), meter, simulate(meter, hour)});
    }
    explain_alerts(pipeline);
    if (hour % 24 == 23) {
      std::cout << "Day " << hour / 24 + 1 << ": " << (hour + 1) * kMeters << " readings so far.\n";
    }
    std::cout.flush();
    if (feed) std::this_thread::sleep_for(35ms);
  }
  pipeline.finish();
  explain_alerts(pipeline);
  if (feed) feed->drain(10s);
} catch (const headwater::Error& error) {
  std::cerr << "producer: " << error.what() << '\n';
  return 1;
}

#pragma once

#include <cstdint>
#include <string_view>

// The soak's rows. Each follows from its number, so that a subscriber can check all that it sees.
namespace headwater::soak {

// Both outputs have a meter, and the count and sum of their inputs.
inline constexpr std::string_view kQuery = R"(
  CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, wh BIGINT)
    WITH (event_time = 'ts', max_future = 'off');
  CREATE VIEW dips AS
    SELECT meter, count(*) AS n, sum(wh) AS wh FROM HOP(readings, ts, '10 min', '20 min')
    GROUP BY meter, window_end HAVING min(wh) = 0;
  CREATE VIEW dark AS SELECT * FROM readings WHERE wh = 0;
  CREATE VIEW outages AS
    SELECT meter, count(*) AS n, sum(wh) AS wh FROM SESSION(dark, ts, '5 min')
    GROUP BY meter, window_end;
)";

struct Reading {
  std::int64_t time;
  std::int64_t meter;
  std::int64_t wh;

  bool operator==(const Reading&) const = default;
};

// A thousand meters report each minute, and a few are dark for ten minutes at a time. All are
// replaced every five hours, so that state kept for a key that has gone would show.
constexpr Reading reading(std::uint64_t number) {
  constexpr std::int64_t kMeters = 1000;
  const auto index = static_cast<std::int64_t>(number - 1);
  const std::int64_t minute = index / kMeters;
  const std::int64_t meter = minute / 300 * kMeters + index % kMeters;
  const bool is_dark = (meter * 31 + minute / 10 * 17) % 199 == 0;
  return {minute * 60'000'000, meter, is_dark ? 0 : 1 + index % 97};
}

}  // namespace headwater::soak

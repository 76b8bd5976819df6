#pragma once

#include <headwater.hpp>

namespace headwater::test {

// Its results have steps of one view, and inputs of two partitions.
inline constexpr std::string_view kTwoLevels = R"(
  CREATE TABLE t (ts TIMESTAMP, name TEXT, x BIGINT) WITH (event_time = 'ts');
  CREATE VIEW sums AS SELECT name, sum(x) AS total, window_time
    FROM TUMBLE(t, ts, INTERVAL '10 seconds') GROUP BY window_start, name;
  CREATE VIEW peaks AS SELECT max(total) AS peak
    FROM TUMBLE(sums, window_time, INTERVAL '10 seconds') GROUP BY window_start;)";

// Gives each of `windows` windows `rows` rows, of which every third is in partition 3. The results
// all come at the end.
inline void fill_two_levels(Pipeline& pipeline, int windows, int rows) {
  const Source sources[] = {pipeline.open_source("t", 3), pipeline.open_source("t", 0)};
  pipeline.open_source("t", 9);  // holds time back
  for (int window = 0; window < windows; ++window) {
    for (int row = 0; row < rows; ++row) {
      pipeline.push(sources[row % 3 == 0 ? 0 : 1],
                    {Time(std::chrono::seconds(10 * window)), row % 2 == 0 ? "é" : nullptr, row});
    }
  }
  pipeline.finish();
}

}  // namespace headwater::test

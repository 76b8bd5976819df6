// Simulated streams. The same recipe gives the same rows, in a file or in memory.

#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "tests/bench/suite/programs/program.hpp"

namespace hw::bench {

// Every cell is simulated as a number. This is how it is spelled. A name is that of its field
// and the number, such as "meter-7".
enum class Spelling { integer, unix_time, iso_time, name };

inline constexpr std::int64_t kNull = -1;

struct Field {
  std::string_view name;
  Spelling spelling = Spelling::integer;
};

using Visit = std::function<void(std::span<const std::int64_t> row)>;

struct Simulation {
  std::vector<Field> fields;
  std::size_t most_rows;
  std::function<void(const Visit&)> play;
  bool is_json = false;
};

// A recipe is SHAPE KEYS LENGTH SEED:
//   grid METERS DAYS        hourly readings, with idle meters, blackouts and faults
//   messages METERS DAYS    the same as a bus carries it: JSON Lines, named meters and ISO times
//   road CARS MINUTES       a position every 30 seconds, with stops and accidents
//   bursts DEVICES MINUTES  rows up to 9 seconds out of order, with a tenth of the levels NULL
//   ticks ROWS TIMES        ROWS * TIMES rows of one device, whose times count from 0
//   shuffled ROWS TIMES     the same in any order
Simulation simulate(Arguments recipe);

}  // namespace hw::bench

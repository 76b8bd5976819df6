// Simulated streams. The same recipe gives the same rows, in a file or in memory.

#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "tests/bench/suite/programs/program.hpp"

namespace hw::bench {

// Every cell is simulated as a number. This is how it is spelled.
enum class Spelling { integer, unix_time, iso_time, name };

inline constexpr std::int64_t kNull = -1;
inline constexpr std::string_view kNamePrefix = "unit-";

struct Field {
  std::string_view name;
  Spelling spelling = Spelling::integer;
};

using Visit = std::function<void(std::span<const std::int64_t> row)>;

struct Simulation {
  std::vector<Field> fields;
  std::size_t most_rows;
  std::function<void(const Visit&)> play;
};

// A recipe is SHAPE KEYS LENGTH SEED:
//   grid METERS DAYS        hourly readings, with idle meters, blackouts and faults
//   named METERS DAYS       the same, with text keys and ISO times
//   road CARS MINUTES       a position every 30 seconds, with stops and accidents
//   events DEVICES SECONDS  some rows up to 20 seconds out of order, and some levels NULL
Simulation simulate(Arguments recipe);

}  // namespace hw::bench

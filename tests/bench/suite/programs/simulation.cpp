#include "tests/bench/suite/programs/simulation.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <string>

namespace hw::bench {
namespace {

using std::int64_t;

constexpr int64_t kNewYear2024 = 1'704'067'200;

// SplitMix64, because the standard's distributions differ between libraries.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  int64_t below(int64_t limit) {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return static_cast<int64_t>((bits >> 32) * limit >> 32);
  }

 private:
  std::uint64_t state_;
};

void grid(Random random, int64_t meters, int64_t days, const Visit& visit) {
  enum class Health : char { sound, dark, faulty };
  std::vector<int64_t> shuffled(meters);
  std::iota(shuffled.begin(), shuffled.end(), 0);
  for (int64_t day = 0; day < days; ++day) {
    const int64_t dark = day % 5 == 2 ? std::max<int64_t>(8, meters / 100) : random.below(6);
    const int64_t faulty = std::max<int64_t>(1, meters / 200);
    std::vector<Health> health(meters);
    for (int64_t draw = 0; draw < std::min(meters, dark + faulty); ++draw) {
      std::swap(shuffled[draw], shuffled[draw + random.below(meters - draw)]);
      health[shuffled[draw]] = draw < dark ? Health::dark : Health::faulty;
    }
    for (int64_t hour = 0; hour < 24; ++hour) {
      for (int64_t meter = 0; meter < meters; ++meter) {
        int64_t wh = health[meter] == Health::dark ? 0 : 20 + random.below(128);
        if (hour == 23 && health[meter] == Health::faulty) wh = 5000 + random.below(1024);
        visit(std::array{kNewYear2024 + (day * 24 + hour) * 3600, meter, wh});
      }
    }
  }
}

void road(Random random, int64_t count, int64_t minutes, const Visit& visit) {
  constexpr int64_t kSegmentFeet = 5280, kRoadFeet = 100 * kSegmentFeet;
  constexpr int64_t kPeriod = 30, kFeetPerPeriodAtOneMph = 44;
  constexpr int64_t kNextInLane = 4 * kPeriod;
  struct Car {
    int64_t position;
    int64_t standing;  // for so many more reports
  };
  std::vector<Car> cars(count);
  for (Car& car : cars) car.position = random.below(kRoadFeet);
  for (int64_t second = 0; second < minutes * 60; ++second) {
    for (int64_t id = second % kPeriod; id < count; id += kPeriod) {
      Car& car = cars[id];
      if (car.standing == 0 && random.below(1000) == 0) {
        car.standing = 2 + random.below(10);
        const int64_t behind = id + kNextInLane;
        if (behind < count && cars[behind].standing == 0 && random.below(10) < 3)
          cars[behind] = car;
      }
      const int64_t speed = car.standing > 0 ? 0 : 20 + random.below(64);
      car.standing -= car.standing > 0;
      car.position = (car.position + speed * kFeetPerPeriodAtOneMph) % kRoadFeet;
      visit(std::array<int64_t, 9>{0, second, id, speed, 0, 1 + id % 3, id % 2,
                                   car.position / kSegmentFeet, car.position});
    }
  }
}

// A tenth of the devices are speaking at any time, and each may give way to another at every row.
void bursts(Random random, int64_t devices, int64_t minutes, const Visit& visit) {
  std::vector<int64_t> speaking(std::max<int64_t>(1, devices / 10));
  for (int64_t& device : speaking) device = random.below(devices);
  for (int64_t second = 0; second < minutes * 60; ++second) {
    for (int64_t row = 0; row < devices / 5; ++row) {
      int64_t& device = speaking[random.below(std::ssize(speaking))];
      if (random.below(100) < 15) device = random.below(devices);
      const int64_t level = random.below(10) == 0 ? kNull : random.below(100);
      visit(std::array{kNewYear2024 + second - random.below(10), device, level});
    }
  }
}

template <bool kShuffled>
void ticks(Random random, int64_t rows, int64_t times, const Visit& visit) {
  std::vector<int64_t> all(rows * times);
  std::iota(all.begin(), all.end(), 0);
  for (int64_t next = 0; next < std::ssize(all); ++next) {
    if (kShuffled) std::swap(all[next], all[next + random.below(std::ssize(all) - next)]);
    visit(std::array<int64_t, 2>{all[next], 1});
  }
}

}  // namespace

Simulation simulate(Arguments recipe) {
  using enum Spelling;
  require(recipe.size() == 4, "a recipe is SHAPE KEYS LENGTH SEED");
  const std::string& shape = recipe[0];
  const int64_t keys = std::stoll(recipe[1]);
  const int64_t length = std::stoll(recipe[2]);
  const Random random(std::stoull(recipe[3]));
  require(keys > 0 && length > 0, "KEYS and LENGTH must be positive");
  const auto player = [=](decltype(grid)* play) {
    return [=](const Visit& visit) { play(random, keys, length, visit); };
  };
  const std::size_t area = keys * length;

  if (shape == "grid") return {{{"ts", unix_time}, {"meter"}, {"wh"}}, area * 24, player(grid)};
  if (shape == "messages") {
    return {{{"ts", iso_time}, {"meter", name}, {"wh"}}, area * 24, player(grid), true};
  }
  if (shape == "bursts") {
    return {{{"ts", unix_time}, {"device", name}, {"level"}}, area * 12, player(bursts)};
  }
  if (shape == "ticks") return {{{"ts"}, {"device"}}, area, player(ticks<false>)};
  if (shape == "shuffled") return {{{"ts"}, {"device"}}, area, player(ticks<true>)};
  require(shape == "road", "see simulation.hpp for the shapes");
  return {{{"type"},
           {"ts", unix_time},
           {"vid"},
           {"speed"},
           {"xway"},
           {"lane"},
           {"dir"},
           {"seg"},
           {"pos"}},
          area * 2,
          player(road)};
}

}  // namespace hw::bench

// loop plain|ancestors QUERY FILE: a query as a fixed loop, with no engine and no validation.
//
// `plain` keeps no provenance, and is the floor. `ancestors` is the same loop with the technique
// that GeneaLog replaced: rows carry their ancestors' ids, and results are joined with the inputs,
// which are stored for the sum of the window sizes.

#include <array>
#include <deque>
#include <initializer_list>

#include "tests/bench/suite/programs/loop_parts.hpp"

namespace hw::bench {
namespace {

using std::int64_t;
using Cells = std::initializer_list<int64_t>;

template <class Row>
class Plain {
 public:
  struct Ids {
    void add(int64_t) {}
    void add(const Ids&) {}
    void clear() {}
  };
  int64_t store(const Row&) { return 0; }
  void forget_before(int64_t, std::size_t) {}
  void emit(Cells cells, const Ids&) {
    out_.put_numbers(cells, ',');
    out_.end_line();
  }

 private:
  Printer out_;
};

template <class Row>
class Ancestors {
 public:
  struct Ids {
    void add(int64_t id) { list.push_back(id); }
    void add(const Ids& more) { list.insert(list.end(), more.list.begin(), more.list.end()); }
    void clear() { list.clear(); }
    std::vector<int64_t> list;
  };
  int64_t store(const Row& row) {
    inputs_.push_back(row);
    return next_id_++;
  }
  void forget_before(int64_t time, std::size_t time_column) {
    for (; !inputs_.empty() && inputs_.front()[time_column] < time; ++first_id_) {
      inputs_.pop_front();
    }
  }
  // Ids are dense, so the join is as cheap as one can be: an index.
  void emit(Cells cells, const Ids& ids) {
    out_.put_numbers(cells, ',');
    out_.put(';');
    out_.put_numbers(ids.list, ' ');
    for (const int64_t id : ids.list) {
      out_.put(';');
      out_.put_numbers(inputs_.at(id - first_id_), ',');
    }
    out_.end_line();
  }

 private:
  std::deque<Row> inputs_;
  int64_t first_id_ = 1;
  int64_t next_id_ = 1;
  Printer out_;
};

template <class Ids>
struct Total {
  void clear() {
    value = 0;
    ids.clear();
  }
  int64_t value = 0;
  [[no_unique_address]] Ids ids;
};

enum class GridQuery { blackouts, anomalies, daily };

template <template <class> class Technique, GridQuery kQuery>
void grid(const std::string& path) {
  enum Column { ts, meter, wh };
  using Row = std::array<int64_t, 3>;
  using Sum = Total<typename Technique<Row>::Ids>;
  constexpr int64_t kHour = 3600, kDay = 24 * kHour;
  constexpr int64_t kBound = kQuery == GridQuery::blackouts   ? 2 * kDay
                             : kQuery == GridQuery::anomalies ? kDay + kHour
                                                              : kDay;
  Technique<Row> technique;
  Groups<Sum> sums;
  std::vector<Row> last_hour;
  int64_t midnight = 0;

  const auto end_day = [&] {
    for (const Row& row : last_hour) {
      const Sum& sum = sums[row[meter]];
      if (2 * row[wh] > sum.value) technique.emit({row[meter], sum.value, row[wh]}, sum.ids);
    }
    last_hour.clear();
    Sum idle;
    sums.drain([&](int64_t key, const Sum& sum) {
      if (kQuery == GridQuery::daily) technique.emit({key, midnight - kDay, sum.value}, sum.ids);
      if (kQuery == GridQuery::blackouts && sum.value == 0) {
        ++idle.value;
        idle.ids.add(sum.ids);
      }
    });
    if (idle.value > 7) technique.emit({midnight - kDay, idle.value}, idle.ids);
  };
  scan<Row>(path, [&](const Row& row) {
    if (row[ts] >= midnight) [[unlikely]] {
      end_day();
      midnight = row[ts] - row[ts] % kDay + kDay;
    }
    technique.forget_before(row[ts] - kBound, ts);
    Sum& sum = sums[row[meter]];
    sum.value += row[wh];
    sum.ids.add(technique.store(row));
    if (kQuery == GridQuery::anomalies && row[ts] >= midnight - kHour) last_hour.push_back(row);
  });
  end_day();
}

template <template <class> class Technique>
void accidents(const std::string& path) {
  enum Column { type, ts, vid, speed, pos = 8 };
  using Row = std::array<int64_t, 9>;
  using Count = Total<typename Technique<Row>::Ids>;
  constexpr int64_t kSlide = 30, kSize = 120;
  struct Stop {
    int64_t id, time, car, position;
  };
  struct Car : Count {
    int64_t position = 0;  // or -1 once it has been in two places
  };
  Technique<Row> technique;
  std::deque<Stop> stops;
  Groups<Car> cars;
  Groups<Count> places;
  int64_t window_end = kSlide;

  const auto end_window = [&] {
    for (const Stop& stop : stops) {
      Car& car = cars[stop.car];
      car.position = car.value++ == 0 || car.position == stop.position ? stop.position : -1;
      car.ids.add(stop.id);
    }
    cars.drain([&](int64_t, const Car& car) {
      if (car.value != 4 || car.position < 0) return;
      Count& place = places[car.position];
      ++place.value;
      place.ids.add(car.ids);
    });
    places.drain([&](int64_t position, const Count& place) {
      if (place.value > 1) technique.emit({position, window_end, place.value}, place.ids);
    });
    technique.forget_before(window_end - kSize - kSlide, ts);
    window_end += kSlide;
    while (!stops.empty() && stops.front().time + kSize < window_end) stops.pop_front();
  };
  scan<Row>(path, [&](const Row& row) {
    while (window_end <= row[ts]) end_window();
    const int64_t id = technique.store(row);
    if (row[speed] == 0 && row[type] == 0) stops.push_back({id, row[ts], row[vid], row[pos]});
  });
  while (!stops.empty()) end_window();
}

template <template <class> class Technique>
void run_query(const std::string& query, const std::string& path) {
  if (query == "blackouts") return grid<Technique, GridQuery::blackouts>(path);
  if (query == "anomalies") return grid<Technique, GridQuery::anomalies>(path);
  if (query == "daily") return grid<Technique, GridQuery::daily>(path);
  require(query == "accidents", "the queries are blackouts, anomalies, daily and accidents");
  accidents<Technique>(path);
}

void loop(Arguments arguments) {
  require(arguments.size() == 3 && (arguments[0] == "plain" || arguments[0] == "ancestors"),
          "usage: loop plain|ancestors QUERY FILE");
  (arguments[0] == "plain" ? run_query<Plain> : run_query<Ancestors>)(arguments[1], arguments[2]);
}

}  // namespace
}  // namespace hw::bench

int main(int argc, char** argv) { return hw::bench::run_program(argc, argv, hw::bench::loop); }

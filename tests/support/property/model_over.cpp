#include <numeric>
#include <utility>

#include "tests/support/property/model_rows.hpp"

namespace headwater::test {
namespace {

using fmt::format;
using Rows = std::vector<ModelRow>;

// Each key's rows in order, cut wherever the key is silent for as long as the ttl.
std::vector<Rows> runs_of(const ModelStream& source, Cell ttl) {
  std::vector<Rows> runs;
  for (const auto& [key, rows] : in_order_by_key(source.rows, true)) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (i == 0 || (ttl && rows[i].ts - rows[i - 1].ts >= *ttl)) runs.emplace_back();
      runs.back().push_back(rows[i]);
    }
  }
  return runs;
}

// The same in batch SQL: the source, with each row's place and its run.
std::string with_runs(const ModelStream& source, Cell ttl) {
  return format(
      "(SELECT *, count(*) FILTER (WHERE fresh) OVER (PARTITION BY k ORDER BY ts) AS run FROM "
      "(SELECT *, rowid AS place, ts - lag(ts) OVER (PARTITION BY k ORDER BY ts) >= {} AS fresh "
      "FROM {}))",
      ttl.value_or(kNever), source.name);
}

Micros end_of(const Rows& run, Cell ttl) { return ttl ? run.back().ts + *ttl : kNever; }

constexpr const char* kFrameCalls[] = {"count(v)", "sum(v)", "min(v)", "max(v)",
                                       "count(*) FILTER (WHERE v > 0)"};

Cell aggregate(std::int64_t call, const std::multiset<std::int64_t>& values) {
  if (call == 0) return values.size();
  if (call == 4) return std::distance(values.upper_bound(0), values.end());
  if (values.empty()) return std::nullopt;
  return call == 1   ? std::accumulate(values.begin(), values.end(), std::int64_t{0})
         : call == 2 ? *values.begin()
                     : *values.rbegin();
}

constexpr const char* kRanks[] = {"row_number", "rank", "dense_rank"};

// Replaces each row's v by its number, and appends those up to a limit. Peers have the same key.
template <class Key>
void number_rows(Rows rows, std::int64_t function, std::int64_t limit, Key key_of,
                 ModelStream& into) {
  std::ranges::stable_sort(rows, {}, key_of);
  std::int64_t numbers[3] = {};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    ++numbers[0];
    if (i == 0 || key_of(rows[i]) != key_of(rows[i - 1])) {
      numbers[1] = numbers[0];
      ++numbers[2];
    }
    if (numbers[function] <= limit) {
      into.rows.emplace_back(rows[i]).v = numbers[function];
    } else {
      into.lost.push_back({"dropped", rows[i]});
    }
  }
}

// For ORDER BY v DESC NULLS LAST.
std::int64_t descending(const ModelRow& row) { return row.v ? -*row.v : INT64_MAX; }

}  // namespace

Model::View Model::lag(const ModelStream& source) {
  const std::int64_t offset = std::max<std::int64_t>(draw(-1, 3), 1);
  const bool skips_nulls = draw(0, 2) == 0;
  const Cell ttl = draw_ttl();
  View view{format("SELECT ts, k, v - lag(v, {}) {}OVER (PARTITION BY k ORDER BY ts) AS v FROM {}",
                   offset, skips_nulls ? "IGNORE NULLS " : "", source.name),
            // A row without a value gives NULL anyway, so such rows can be set apart.
            format("SELECT ts, k, v - lag(v, {}) OVER (PARTITION BY k, run{} ORDER BY ts, place) "
                   "AS v FROM {}",
                   offset, skips_nulls ? ", v IS NULL" : "", with_runs(source, ttl)),
            {.lag = source.lag, .has_one_order = false, .offset = source.offset},
            ttl};
  for (const Rows& run : runs_of(source, ttl)) {
    Rows earlier;
    for (const ModelRow& row : run) {
      const auto back = std::ssize(earlier) - offset;
      view.stream.rows.push_back(paired(row, back < 0 ? ModelRow{} : earlier[back]));
      hold_until(row, row.ts, source);
      if (!skips_nulls || row.v) earlier.push_back(row);
    }
    for (std::size_t i = 0; i < earlier.size(); ++i) {
      hold_until(earlier[i],
                 i + offset < earlier.size() ? earlier[i + offset].ts : end_of(run, ttl), source);
    }
  }
  return view;
}

Model::View Model::frame(const ModelStream& source) {
  const bool is_range = !source.has_one_order || draw(0, 1) == 0;
  const Micros unit = is_range ? kSecond : 1;
  const std::int64_t end = std::max<std::int64_t>(draw(-3, 2), 0) * unit;
  // Without a start, a row's inputs grow with the stream, so only short streams go without.
  const Cell start = source.rows.size() < 200 && draw(0, 1) == 0 ? Cell() : end + draw(0, 9) * unit;
  const Cell ttl = is_range && start ? Cell() : draw_ttl();
  const std::int64_t call = draw(0, 4);
  const auto text = [&](bool is_batch) {
    const auto bound = [&](Micros by) {
      return is_range && !is_batch ? interval(by) : literal(by);
    };
    return format(
        "SELECT ts, k, {} OVER (PARTITION BY k{} ORDER BY ts{} {} BETWEEN {} PRECEDING AND {} "
        "PRECEDING) AS v FROM {}",
        kFrameCalls[call], is_batch ? ", run" : "", is_batch && !is_range ? ", place" : "",
        is_range ? "RANGE" : "ROWS", start ? bound(*start) : "UNBOUNDED", bound(end),
        is_batch ? with_runs(source, ttl) : source.name);
  };
  View view{text(false),
            text(true),
            {.lag = source.lag, .has_one_order = false, .offset = source.offset},
            ttl};
  for (const Rows& run : runs_of(source, ttl)) {
    for (std::int64_t i = 0; i < std::ssize(run); ++i) {
      ModelRow& made = view.stream.rows.emplace_back(run[i]);
      std::multiset<std::int64_t> values;
      for (std::int64_t j = 0; j < std::ssize(run); ++j) {
        const std::int64_t before = is_range ? run[i].ts - run[j].ts : i - j;
        if (before < end || before > start.value_or(kNever)) continue;
        made.inputs.insert(run[j].inputs.begin(), run[j].inputs.end());
        if (run[j].v) values.insert(*run[j].v);
      }
      made.v = aggregate(call, values);
      hold_until(run[i],
                 start && is_range                       ? run[i].ts + *start
                 : start && i + *start < std::ssize(run) ? run[i + *start].ts
                                                         : end_of(run, ttl),
                 source);
    }
  }
  return view;
}

Model::View Model::rank_by_time(const ModelStream& source) {
  const std::int64_t function = draw(source.has_one_order ? 0 : 1, 2);
  const std::int64_t limit = draw(1, 4);
  const bool by_value = draw(0, 1) == 0;
  const Cell ttl = draw_ttl();
  const auto select = [&](std::string_view last) {
    return format("SELECT ts, k, {}() OVER (PARTITION BY k ORDER BY ts{}{}) AS n FROM {}",
                  kRanks[function], by_value ? ", v DESC NULLS LAST" : "", last, source.name);
  };
  View view{format("SELECT ts, k, n AS v FROM ({} QUALIFY n <= {}) AS first", select(""), limit),
            format("SELECT ts, k, n AS v FROM ({}) WHERE n <= {}",
                   select(function == 0 ? ", rowid" : ""), limit),
            {.lag = source.lag, .has_one_order = false, .offset = source.offset},
            ttl};
  for (const auto& [key, rows] : in_order_by_key(source.rows, true)) {
    for (auto first = rows.begin(); first != rows.end();) {
      const auto last = std::find_if(first, rows.end(),
                                     [&](auto& row) { return ttl && row.ts - first->ts >= *ttl; });
      number_rows(
          {std::exchange(first, last), last}, function, limit,
          [&](const ModelRow& row) { return std::pair(row.ts, by_value ? descending(row) : 0); },
          view.stream);
    }
  }
  for (const ModelRow& row : source.rows) hold_until(row, row.ts, source);
  if (ttl) view.batch_sql = listed(view.stream.rows);
  return view;
}

Model::View Model::rank_in_window(const ModelStream& source) {
  // row_number needs one order across keys, which only a table promises.
  const std::int64_t function = draw(source.sources.empty() ? 0 : 1, 2);
  const std::int64_t limit = draw(1, 4);
  const Micros size = draw(1, 12) * kSecond;
  const auto text = [&](const std::string& end, std::string_view last, const std::string& from) {
    return format(
        "SELECT e AS ts, k, n AS v FROM (SELECT {0} AS e, k, {1}() OVER (PARTITION BY {0} ORDER BY "
        "v DESC NULLS LAST{2}) AS n FROM {3}) AS ranked WHERE n <= {4}",
        end, kRanks[function], last, from, limit);
  };
  View view{text("window_end", "", format("TUMBLE({}, ts, {})", source.name, interval(size))),
            text(format("ts - (ts % {0} + {0}) % {0} + {0}", size),
                 function == 0 ? ", ts, rowid" : "", source.name),
            {.lag = source.lag, .has_one_order = false, .offset = *source.offset - 1}};
  std::map<Micros, Rows> windows;
  for (ModelRow row : Rows(in_order_by_key(source.rows, false)[Cell()])) {
    row.ts += size - (row.ts % size + size) % size;
    row.time = row.ts + *view.stream.offset;
    hold_until(row, row.ts, source);
    windows[row.ts].push_back(row);
  }
  for (const auto& [end, rows] : windows)
    number_rows(rows, function, limit, descending, view.stream);
  return view;
}

}  // namespace headwater::test

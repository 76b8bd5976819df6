#include "tests/support/property/model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <regex>
#include <span>

#include "tests/support/property/model_rows.hpp"

namespace headwater::test {
namespace {

using fmt::format;

constexpr std::size_t kMostRows = 1500;

}  // namespace

// The select list and HAVING of a window.
struct Model::Summary {
  enum Aggregate { kCount, kSum, kMin, kMax, kDistinct, kPositive };
  enum Column { kStart, kEnd, kTime };

  std::string select(std::string_view ts) const {
    constexpr const char* kCalls[] = {"count(*)",
                                      "sum(v)",
                                      "min(v)",
                                      "max(v)",
                                      "count(DISTINCT v)",
                                      "count(v) FILTER (WHERE v > 0)"};
    return format("SELECT {} AS ts, {} AS k, {} AS v", ts, keyed ? "k" : "min(k)",
                  kCalls[aggregate]);
  }
  std::string group_by(std::string_view window) const {
    return format("GROUP BY {}{} HAVING count(*) >= {}", window, keyed ? ", k" : "", fewest);
  }
  const char* column_name() const {
    return column == kStart ? "window_start" : column == kEnd ? "window_end" : "window_time";
  }

  Cell of(const std::vector<ModelRow>& group) const {
    std::multiset<std::int64_t> known;
    for (const ModelRow& row : group) {
      if (row.v) known.insert(*row.v);
    }
    if (aggregate == kCount) return group.size();
    if (aggregate == kDistinct) return std::set(known.begin(), known.end()).size();
    if (aggregate == kPositive) return std::distance(known.upper_bound(0), known.end());
    if (known.empty()) return std::nullopt;
    if (aggregate == kSum) return std::accumulate(known.begin(), known.end(), std::int64_t{0});
    return aggregate == kMin ? *known.begin() : *known.rbegin();
  }

  bool keyed;
  std::int64_t aggregate;
  std::int64_t column;
  std::size_t fewest;
};

Model::Model(std::uint64_t seed) : random_(seed) {
  has_text_keys = draw(0, 1) == 0;
  batch_sql =
      "CREATE TABLE n AS WITH RECURSIVE n(i) AS (SELECT CAST(-300 AS BIGINT) UNION ALL SELECT i + "
      "1 FROM n "
      "WHERE i < 3000) SELECT i FROM n; CREATE INDEX n_i ON n (i);";
  add_lookup();
  add_table("t");
  if (draw(0, 1) == 0) add_table("u");
  for (auto count = draw(1, 6); count > 0 || streams.size() == tables.size(); --count) add_view();
  for (ModelStream& view : std::span(streams).subspan(tables.size())) {
    const auto is_read = [&](const char* clause) {
      return sql.find(clause + view.name) != std::string::npos;
    };
    view.is_output = view.is_output || !(is_read("FROM ") || is_read("JOIN ") || is_read("("));
  }
}

std::int64_t Model::draw(std::int64_t least, std::int64_t most) {
  return least + static_cast<std::int64_t>(random_() % (most - least + 1));
}

Cell Model::draw_cell(std::int64_t least, std::int64_t most) {
  return draw(0, 9) == 0 ? Cell() : draw(least, most);
}

void Model::hold(const ModelRow& row, Micros earliest, Micros latest) {
  for (const std::string& id : row.inputs) {
    Lifetime& lifetime = lifetimes[id];
    lifetime = {std::max(lifetime.earliest, earliest), std::max(lifetime.latest, latest)};
  }
}

void Model::hold_until(const ModelRow& row, Micros until, const ModelStream& source) {
  // A window_end is a microsecond after its row's time.
  until == kNever ? hold(row, kNever, kNever) : hold(row, until - 1, until + 1 + source.lag);
}

void Model::add_lookup() {
  sql += format("CREATE TABLE names (k {}, v BIGINT);\n", has_text_keys ? "TEXT" : "BIGINT");
  batch_sql += "CREATE TABLE names (k BIGINT, v BIGINT);";
  for (int number = 1; number <= 5; ++number) {
    const ModelRow row{0, draw_cell(0, 4), draw_cell(0, 9), 0, {format("names:{}", number)}};
    lookup.offered.push_back(row);
    batch_sql += format("INSERT INTO names VALUES ({}, {});", literal(row.k), literal(row.v));
  }
}

void Model::add_table(const std::string& name) {
  const Micros lateness = draw(0, 2) * 3 * kSecond;
  sql += format(
      "CREATE TABLE {} (ts TIMESTAMP, k {}, v BIGINT) WITH (event_time = 'ts', lateness = '{} "
      "s');\n",
      name, has_text_keys ? "TEXT" : "BIGINT", lateness / kSecond);
  batch_sql += format("CREATE TABLE {} (ts BIGINT, k BIGINT, v BIGINT);", name);
  ModelTable table{name};
  ModelStream accepted{.name = name, .offset = 0};
  const std::int64_t keys = draw(0, 2) == 0 ? 60 : 4;
  Micros clock = -20 * kSecond;
  Micros watermark = INT64_MIN;
  for (std::int64_t number = 1, count = draw(1, 700); number <= count; ++number) {
    clock += draw(0, 99) == 0 ? 20 * kSecond : draw(0, 1) * kSecond;
    const Micros ts = clock - (draw(0, 3) == 0 ? draw(0, 14) * kSecond / 2 : 0);
    const std::string id = format("{}:{}", name, number);
    const ModelRow row{ts, draw_cell(0, keys), draw_cell(-9, 9), ts, {id}};
    if (ts < watermark) {
      late.insert(id);
    } else {
      accepted.rows.push_back(row);
      hold(row, INT64_MIN, ts + 1);
      watermark = std::max(watermark, ts - lateness);
      batch_sql +=
          format("INSERT INTO {} VALUES ({}, {}, {});", name, ts, literal(row.k), literal(row.v));
    }
    table.offered.push_back(row);
    table.watermarks.push_back(watermark);
  }
  tables.push_back(table);
  streams.push_back(accepted);
}

Model::View Model::draw_view(const ModelStream& a, const ModelStream& b) {
  switch (draw(0, 19)) {
    case 0:
    case 1:
      return hop(a);
    case 2:
      return session(a);
    case 3:
    case 4:
      return join(a, b);
    case 5:
      return unite(a, b);
    case 6:
      return look_up(a);
    case 7:
    case 8:
      return a.has_one_order ? lag(a) : filter(a);
    case 9:
      return rank_by_time(a);
    case 10:
      return a.offset ? rank_in_window(a) : unnest(a);
    case 11:
    case 12:
      return frame(a);
    case 13:
      return b.has_one_order ? join_as_of(a, b) : unnest(a);
    case 14:
      return exists(a, b);
    case 15:
    case 16:
      return a.has_one_order ? match(a) : filter(a);
    case 17:
      return a.offset ? regroup(a) : unnest(a);
    case 18:
      return cumulate(a);
    default:
      return filter(a);
  }
}

Cell Model::draw_ttl() { return draw(0, 1) == 0 ? Cell() : draw(1, 8) * kSecond; }

void Model::add_view() {
  const auto last = static_cast<std::int64_t>(streams.size()) - 1;
  const ModelStream& a = streams[draw(0, 1) == 0 ? last : draw(0, last)];
  const ModelStream& b = streams[draw(0, last)];
  const auto lifetimes_before = lifetimes;
  View view = draw_view(a, b);
  if (view.stream.rows.size() > kMostRows) {
    lifetimes = lifetimes_before;
    return;
  }
  for (const ModelRow& row : view.stream.rows) hold(row, INT64_MIN, row.time + 1);
  view.stream.name = format("v{}", streams.size());
  for (const std::string& name : {a.name, b.name, lookup.name}) {
    if (std::regex_search(view.sql, std::regex("\\b" + name + "\\b")))
      view.stream.sources.push_back(name);
  }
  view.stream.passes_key = !std::regex_search(view.sql, std::regex("min\\(k\\)|FULL"));
  view.stream.is_output = draw(0, 2) == 0;
  if (view.ttl) sql += format("SET state_ttl = '{} ms';\n", *view.ttl / 1000);
  sql += format("CREATE {}VIEW {} AS {};\n", view.stream.is_output ? "MATERIALIZED " : "",
                view.stream.name, view.sql);
  if (view.ttl) sql += "RESET state_ttl;\n";
  batch_sql += format("CREATE TABLE {} AS {};", view.stream.name, view.batch_sql);
  streams.push_back(view.stream);
}

Model::View Model::filter(const ModelStream& source) {
  const std::int64_t least = draw(-5, 7);
  const std::string text =
      format("SELECT ts, k, v % 5 AS v FROM {} WHERE v IS NULL OR v > {}", source.name, least);
  View view{text,
            text,
            {.lag = source.lag, .has_one_order = source.has_one_order, .offset = source.offset}};
  for (ModelRow row : source.rows) {
    if (row.v && *row.v <= least) {
      view.stream.lost.push_back({"dropped", row});
      continue;
    }
    if (row.v) *row.v %= 5;
    view.stream.rows.push_back(row);
  }
  return view;
}

Model::View Model::unite(const ModelStream& first, const ModelStream& second) {
  const std::string text =
      format("SELECT * FROM {} UNION ALL SELECT * FROM {}", first.name, second.name);
  View view{text, text, {"", first.rows, std::max(first.lag, second.lag), false}};
  view.stream.rows.insert(view.stream.rows.end(), second.rows.begin(), second.rows.end());
  return view;
}

Model::Summary Model::draw_summary() {
  return {draw(0, 3) > 0, draw(0, 5), draw(0, 2), static_cast<std::size_t>(draw(1, 3))};
}

void Model::close(const std::vector<ModelRow>& group, Micros start, Micros end,
                  const Summary& summary, ModelStream& into) {
  const Micros times[] = {start, end, end - 1};
  ModelRow result{times[summary.column], {}, summary.of(group), end - 1, {}};
  for (const ModelRow& row : group) {
    hold(row, end, end);
    result.inputs.insert(row.inputs.begin(), row.inputs.end());
    // Text keys have two digits, so they sort as their numbers do.
    if (row.k && (!result.k || *row.k < *result.k)) result.k = row.k;
  }
  if (group.size() < summary.fewest) return into.lost.push_back({"dropped", result});
  into.rows.push_back(result);
}

Model::View Model::hop(const ModelStream& source) {
  const Summary summary = draw_summary();
  const Micros size = draw(1, 12) * kSecond;
  const Micros slide = draw(0, 1) == 0 ? size : draw(2, 14) * kSecond / 2;
  const std::string windows =
      slide == size ? format("TUMBLE({}, ts, {})", source.name, interval(size))
                    : format("HOP({}, ts, {}, {})", source.name, interval(slide), interval(size));
  const Micros offsets[] = {0, size, size - 1};
  View view{
      format("{} FROM {} {}", summary.select(summary.column_name()), windows,
             summary.group_by(summary.column_name())),
      format("{0} FROM {1} CROSS JOIN n WHERE i BETWEEN (ts - {3}) / {2} - 1 AND ts / {2} + 1 "
             "AND i * {2} <= {1}.ts AND {1}.ts < i * {2} + {3} {4}",
             summary.select(format("i * {} + {}", slide, offsets[summary.column])), source.name,
             slide, size, summary.group_by("i")),
      {.lag = summary.column == Summary::kStart ? size - 1 : 0,
       .offset = size - 1 - offsets[summary.column]}};
  std::map<std::pair<Micros, Cell>, std::vector<ModelRow>> groups;
  for (const ModelRow& row : source.rows) {
    for (Micros start = (row.ts / slide + 1) * slide; start > row.ts - size; start -= slide) {
      if (start <= row.ts) groups[{start, summary.keyed ? row.k : Cell()}].push_back(row);
    }
  }
  for (const auto& [at, group] : groups)
    close(group, at.first, at.first + size, summary, view.stream);
  return view;
}

Model::View Model::session(const ModelStream& source) {
  Summary summary = draw_summary();
  summary.column = draw(Summary::kEnd, Summary::kTime);
  const Micros gap = draw(1, 6) * kSecond;
  const std::string by = summary.keyed ? "PARTITION BY k ORDER BY ts" : "ORDER BY ts";
  View view{
      format("{} FROM SESSION({}, ts, {}) {}", summary.select(summary.column_name()), source.name,
             interval(gap), summary.group_by(summary.column_name())),
      format("{0} FROM (SELECT *, count(*) FILTER (WHERE fresh) OVER ({1}) AS i FROM (SELECT *, "
             "ts - lag(ts) OVER ({1}) >= {2} AS fresh FROM {3})) {4}",
             summary.select(format("max(ts) + {}", gap - (summary.column - Summary::kEnd))), by,
             gap, source.name, summary.group_by("i"))};
  for (const auto& [key, rows] : in_order_by_key(source.rows, summary.keyed)) {
    std::vector<ModelRow> group;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      group.push_back(rows[i]);
      if (i + 1 < rows.size() && rows[i + 1].ts - rows[i].ts < gap) continue;
      close(group, group[0].ts, rows[i].ts + gap, summary, view.stream);
      group.clear();
    }
  }
  return view;
}

Model::View Model::cumulate(const ModelStream& source) {
  Summary summary = draw_summary();
  summary.column = Summary::kEnd;
  const Micros step = draw(1, 4) * kSecond;
  const Micros size = step * draw(2, 4);
  const Micros offset = draw(-3, 3) * kSecond;
  const auto start_of = [&](Micros ts) { return ts - ((ts - offset) % size + size) % size; };
  const std::string end =
      format("ts - ((ts - ({0})) % {1} + {1}) % {1} + i * {2}", offset, size, step);
  View view{
      format("{} FROM CUMULATE({}, ts, {}, {}, {}) {}", summary.select("window_end"), source.name,
             interval(step), interval(size), interval(offset), summary.group_by("window_end")),
      format("{} FROM (SELECT {} AS e, ts AS own, k, v FROM {} JOIN n ON i BETWEEN 1 AND {}) WHERE "
             "own < e {}",
             summary.select("e"), end, source.name, size / step, summary.group_by("e")),
      {.offset = -1}};
  std::map<std::pair<Micros, Cell>, std::vector<ModelRow>> groups;
  for (const ModelRow& row : source.rows) {
    for (Micros until = start_of(row.ts) + size; until > row.ts; until -= step)
      groups[{until, summary.keyed ? row.k : Cell()}].push_back(row);
  }
  for (const auto& [at, group] : groups) close(group, 0, at.first, summary, view.stream);
  return view;
}

// Groups by the time column itself, as one does by a window that a view has passed on.
Model::View Model::regroup(const ModelStream& source) {
  Summary summary = draw_summary();
  summary.column = Summary::kStart;
  const std::string text =
      format("{} FROM {} {}", summary.select("ts"), source.name, summary.group_by("ts"));
  View view{text, text, {.lag = source.lag, .offset = source.offset}};
  std::map<std::pair<Micros, Cell>, std::vector<ModelRow>> groups;
  for (const ModelRow& row : source.rows)
    groups[{row.ts, summary.keyed ? row.k : Cell()}].push_back(row);
  for (const auto& [at, group] : groups)
    close(group, at.first, at.first + *source.offset + 1, summary, view.stream);
  return view;
}

Model::View Model::unnest(const ModelStream& source) {
  View view{
      format("SELECT ts, k, v + e::bigint AS v FROM {}, UNNEST(string_to_array(CASE WHEN v > 3 "
             "THEN '1,2' WHEN v > -3 THEN '1' END, ',')) AS e",
             source.name),
      format("SELECT ts, k, v + i AS v FROM {} JOIN n ON i BETWEEN 1 AND 2 WHERE v > 6 * i - 9",
             source.name),
      {.lag = source.lag, .has_one_order = false, .offset = source.offset}};
  for (const ModelRow& row : source.rows) {
    if (row.v <= -3) view.stream.lost.push_back({"dropped", row});
    for (std::int64_t element = 1; element <= 2 && row.v > 6 * element - 9; ++element) {
      *view.stream.rows.emplace_back(row).v += element;
    }
  }
  return view;
}

}  // namespace headwater::test

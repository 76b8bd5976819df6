#include "tests/support/property/model_rows.hpp"

namespace headwater::test {
namespace {

using fmt::format;

// The ON of a join with a time bound.
struct Pairing {
  bool passes_residual(const ModelRow& a, const ModelRow& b) const {
    return !has_residual || (a.v && b.v && *a.v < *b.v);
  }
  bool holds(const ModelRow& a, const ModelRow& b) const {
    return a.k && a.k == b.k && b.ts - a.ts >= low && b.ts - a.ts <= high &&
           (is_residual_in_where || passes_residual(a, b));
  }
  std::string text(bool is_batch) const {
    const auto length = [&](Micros one) { return is_batch ? literal(one) : interval(one); };
    const std::string bound =
        format(" AND b.ts BETWEEN a.ts + {} AND a.ts + {}", length(low), length(high));
    return format("a.k = b.k{}{}", is_implied && !is_batch ? "" : bound,
                  !has_residual          ? ""
                  : is_residual_in_where ? " WHERE a.v < b.v"
                                         : " AND a.v < b.v");
  }

  Micros low;
  Micros high;
  bool has_residual;
  bool is_implied = false;  // by state_ttl
  bool is_residual_in_where = false;
};

ModelRow timed(ModelRow row, Micros least) {
  row.time = std::max(row.time, least);
  return row;
}

}  // namespace

Model::View Model::join(const ModelStream& left, const ModelStream& right) {
  enum Kind { kInner, kLeft, kRight, kFull };
  const std::int64_t kind = std::max<std::int64_t>(draw(-1, 3), kInner);
  const Micros low = draw(-4, 2) * kSecond;
  Pairing on{low, low + draw(0, 4) * kSecond, draw(0, 1) == 0};
  const Cell ttl =
      left.offset == 0 && right.offset == 0 && draw(0, 2) == 0 ? Cell(2 * kSecond) : Cell();
  if (ttl) on = {-*ttl, *ttl, on.has_residual, true};
  on.is_residual_in_where = kind == kInner && on.high % (2 * kSecond) == 0;
  const std::string sides = kind == kRight ? format("{} b RIGHT JOIN {} a", right.name, left.name)
                                           : format("{} a {}JOIN {} b", left.name,
                                                    kind == kFull   ? "FULL "
                                                    : kind == kLeft ? "LEFT "
                                                                    : "",
                                                    right.name);
  const std::string select =
      format("SELECT {}, a.v - b.v AS v FROM {} ON ",
             kind == kFull ? "coalesce(a.ts, b.ts) AS ts, coalesce(a.k, b.k) AS k"
                           : "a.ts AS ts, a.k AS k",
             sides);
  View view{
      select + on.text(false),
      select + on.text(true),
      {.lag = left.lag + std::max<Micros>(0, 1 + on.high + right.lag), .has_one_order = false},
      ttl};
  if (kind == kFull)
    view.stream.lag =
        std::max(view.stream.lag, right.lag + std::max<Micros>(0, 1 - on.low + left.lag));

  for (const ModelRow& b : right.rows) {
    hold(b, b.ts - on.low + 1, b.ts - on.low + 1 + left.lag);
    if (std::ranges::any_of(left.rows, [&](auto& a) { return on.holds(a, b); })) continue;
    if (kind == kFull) {
      view.stream.rows.push_back(timed(paired(b, {}), b.ts - on.low));
    } else {
      view.stream.lost.push_back({"unmatched", b});
    }
  }
  for (const ModelRow& a : left.rows) {
    hold(a, a.ts + on.high + 1, a.ts + on.high + 1 + right.lag);
    bool has_partner = false;
    for (const ModelRow& b : right.rows) {
      if (!on.holds(a, b)) continue;
      has_partner = true;
      const ModelRow pair = timed(paired(a, b), b.time);
      on.passes_residual(a, b) ? view.stream.rows.push_back(pair)
                               : view.stream.lost.push_back({"dropped", pair});
    }
    if (has_partner) continue;
    kind == kInner ? view.stream.lost.push_back({"unmatched", a})
                   : view.stream.rows.push_back(timed(paired(a, {}), a.ts + on.high));
  }
  return view;
}

Model::View Model::exists(const ModelStream& left, const ModelStream& right) {
  // Only rows that come in one order have an earliest.
  const bool is_negated = !right.has_one_order || draw(0, 2) == 0;
  const Micros low = draw(-4, 2) * kSecond;
  const Pairing on{low, low + draw(0, 4) * kSecond, draw(0, 1) == 0};
  const std::string select =
      format("SELECT ts, k, v FROM {} a WHERE {}EXISTS (SELECT 1 FROM {} b WHERE ", left.name,
             is_negated ? "NOT " : "", right.name);
  View view{
      select + on.text(false) + ")",
      select + on.text(true) + ")",
      {.lag = left.lag + std::max<Micros>(0, 1 + on.high + right.lag), .has_one_order = false}};
  const std::vector<ModelRow> partners = in_order_by_key(right.rows, false)[Cell()];
  for (const ModelRow& b : partners)
    hold(b, b.ts - on.low + 1, std::max(b.ts + right.lag, b.ts - on.low + left.lag) + 1);
  for (ModelRow a : left.rows) {
    const auto witness = std::ranges::find_if(partners, [&](auto& b) { return on.holds(a, b); });
    const bool is_matched = witness != partners.end();
    hold(a, is_matched ? INT64_MIN : a.ts + on.high + 1, a.ts + on.high + 1 + right.lag);
    if (is_matched == is_negated) {
      view.stream.lost.push_back({is_negated ? "dropped" : "unmatched", a});
      continue;
    }
    if (is_matched) a.inputs.insert(witness->inputs.begin(), witness->inputs.end());
    view.stream.rows.push_back(timed(a, is_matched ? witness->time : a.ts + on.high));
  }
  return view;
}

Model::View Model::join_as_of(const ModelStream& left, const ModelStream& right) {
  const bool outer = draw(0, 1) == 0;
  const Micros least = draw(0, 1);  // by which the right row is earlier
  const Cell ttl = draw_ttl();
  const std::string join =
      format("JOIN {} b ON a.k = b.k AND a.ts {} b.ts", right.name, least == 0 ? ">=" : ">");
  const std::string select =
      format("SELECT a.ts AS ts, a.k AS k, a.v - b.v AS v FROM {} a", left.name);
  View view{format("{} ASOF {}{}", select, outer ? "LEFT " : "", join),
            format("SELECT ts, k, v FROM (SELECT a.ts AS ts, a.k AS k, a.v - b.v AS v, "
                   "row_number() OVER (PARTITION BY a.rowid ORDER BY b.ts DESC, b.rowid DESC) AS "
                   "place FROM {} a {}{} AND a.ts - b.ts <= {}) WHERE place = 1",
                   left.name, outer ? "LEFT " : "", join, ttl.value_or(kNever)),
            {.lag = left.lag, .has_one_order = false, .offset = left.offset},
            ttl};
  const ModelStream slower{.lag = std::max(left.lag, right.lag)};
  auto versions = in_order_by_key(right.rows, true);
  for (const auto& [key, rows] : versions) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Micros replaced = !key ? rows[i].ts : i + 1 < rows.size() ? rows[i + 1].ts : kNever;
      hold_until(rows[i], std::min(replaced, ttl ? rows[i].ts + *ttl : kNever), slower);
    }
  }
  std::set<const ModelRow*> were_met;
  for (const ModelRow& a : left.rows) {
    hold_until(a, a.ts, slower);
    const ModelRow* met = nullptr;
    for (const ModelRow& b : versions[a.k]) {
      if (a.k && a.ts - b.ts >= least && a.ts - b.ts <= ttl.value_or(kNever)) met = &b;
    }
    were_met.insert(met);
    if (met != nullptr || outer) {
      view.stream.rows.push_back(paired(a, met != nullptr ? *met : ModelRow{}));
    } else {
      view.stream.lost.push_back({"unmatched", a});
    }
  }
  for (const auto& [key, rows] : versions) {
    for (const ModelRow& b : rows) {
      if (!were_met.contains(&b)) view.stream.lost.push_back({"unmatched", b});
    }
  }
  return view;
}

Model::View Model::look_up(const ModelStream& source) {
  const bool outer = draw(0, 1) == 0;
  const std::string text =
      format("SELECT a.ts AS ts, a.k AS k, a.v - b.v AS v FROM {} a {}JOIN names b ON a.k = b.k",
             source.name, outer ? "LEFT " : "");
  View view{text, text, {.lag = source.lag, .has_one_order = false}};
  for (const ModelRow& entry : lookup.offered) {
    hold(entry, kNever, kNever);
    if (!entry.k || std::ranges::count(source.rows, entry.k, &ModelRow::k) == 0)
      view.stream.lost.push_back({"unmatched", entry});
  }
  for (const ModelRow& row : source.rows) {
    const std::size_t before = view.stream.rows.size();
    for (const ModelRow& entry : lookup.offered) {
      if (row.k && row.k == entry.k) view.stream.rows.push_back(paired(row, entry));
    }
    if (outer && view.stream.rows.size() == before) view.stream.rows.push_back(paired(row, {}));
    if (view.stream.rows.size() == before) view.stream.lost.push_back({"unmatched", row});
  }
  return view;
}

}  // namespace headwater::test

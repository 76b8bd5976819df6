#include <span>

#include "tests/support/property/model_rows.hpp"

namespace headwater::test {
namespace {

using fmt::format;

// One variable of a pattern: a, b, c, and so on.
struct Term {
  enum Condition { kAny, kPositive, kNotPositive, kFalls, kBelowFirst, kSmallSum };

  std::string quantifier() const {
    return format("{{{},{}}}{}", least, most ? literal(most) : "", is_reluctant ? "?" : "");
  }
  std::string definition(char name) const {
    constexpr const char* kConditions[] = {
        "true", "v > 0", "{0}.v <= 0", "{0}.v < PREV({0}.v)", "v <= FIRST(v)", "sum({0}.v) < 9"};
    return format(fmt::runtime(std::string("{0} AS ") + kConditions[condition]), name);
  }

  std::int64_t condition;
  std::int64_t least;
  Cell most;
  bool is_reluctant;
};

// One attempt to match from a row on, by backtracking.
struct Attempt {
  // Whether the terms from this one on match after the rows that have been taken.
  bool matches(std::size_t term, std::int64_t count) {
    if (term == terms.size()) return true;
    const Term& own = terms[term];
    const auto go_on = [&] { return count >= own.least && matches(term + 1, 0); };
    if (own.is_reluctant && go_on()) return true;
    if (count < own.most.value_or(kNever)) {
      taken.push_back(term);
      if (last_is_sound(count + 1) && matches(term, count + 1)) return true;
      taken.pop_back();
    }
    return !own.is_reluctant && go_on();
  }

  bool last_is_sound(std::int64_t count) {
    const std::size_t at = start + taken.size() - 1;
    const bool is_in_time = at < rows.size() && rows[at].ts < rows[start].ts + within;
    decided = std::max(decided, is_in_time ? rows[at].ts : rows[start].ts + within);
    if (!is_in_time) return false;
    const Cell v = rows[at].v;
    Cell sum;
    switch (terms[taken.back()].condition) {
      case Term::kPositive:
        return v > 0;
      case Term::kNotPositive:
        return v && v <= 0;
      case Term::kFalls:
        return v && at > 0 && v < rows[at - 1].v;
      case Term::kBelowFirst:
        return v && v <= rows[start].v;
      case Term::kSmallSum:
        for (const ModelRow& row : rows.subspan(at + 1 - count, count)) {
          if (row.v) sum = sum.value_or(0) + *row.v;
        }
        return sum && sum < 9;
      default:
        return true;
    }
  }

  std::size_t first_input() const {
    return terms[taken[0]].condition == Term::kFalls ? start - 1 : start;
  }

  ModelRow result() const {
    ModelRow made{rows[start + taken.size() - 1].ts,
                  rows[start].k,
                  100 * std::ssize(taken) + std::ranges::count(taken, 0U),
                  decided,
                  {}};
    for (std::size_t i = first_input(); i < start + taken.size(); ++i)
      made.inputs.insert(rows[i].inputs.begin(), rows[i].inputs.end());
    return made;
  }

  std::span<const Term> terms;
  Micros within;
  std::span<const ModelRow> rows;
  std::size_t start = 0;
  std::vector<std::size_t> taken{};  // the term of each row from the start on
  Micros decided = INT64_MIN;        // the time of the last row that it had to see
};

}  // namespace

Model::View Model::match(const ModelStream& source) {
  std::vector<Term> terms(draw(1, 3));
  const auto needed = static_cast<std::size_t>(draw(0, std::ssize(terms) - 1));
  std::string pattern;
  std::string definitions;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const std::int64_t least = draw(i == needed ? 1 : 0, 2);
    terms[i] = {draw(0, 5), least,
                draw(0, 1) == 0 ? Cell() : std::max<std::int64_t>(least + draw(0, 2), 1),
                draw(0, 2) == 0};
    const char name = static_cast<char>('a' + i);
    pattern += format("{}{} ", name, terms[i].quantifier());
    definitions += (i == 0 ? "" : ", ") + terms[i].definition(name);
  }
  const Micros within = draw(2, 12) * kSecond;
  const std::int64_t skip = draw(0, 3);
  const std::string skips[] = {"PAST LAST ROW", "TO NEXT ROW",
                               format("TO FIRST {:c}", 'a' + needed),
                               format("TO LAST {:c}", 'a' + needed)};
  View view{format("SELECT ts, k, v FROM {} MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts MEASURES "
                   "LAST(ts) AS ts, 100 * count(*) + count(a.ts) AS v AFTER MATCH SKIP {} PATTERN "
                   "({}) WITHIN {} DEFINE {})",
                   source.name, skips[skip], pattern, interval(within), definitions),
            "",
            {.lag = within, .has_one_order = false}};
  const bool looks_back = std::ranges::count(terms, Term::kFalls, &Term::condition) > 0;
  for (const auto& [key, rows] : in_order_by_key(source.rows, true)) {
    std::vector<bool> is_matched(rows.size());
    for (Attempt attempt{terms, within, rows}; attempt.start < rows.size(); attempt.taken.clear()) {
      std::size_t skipped = 1;
      if (attempt.matches(0, 0)) {
        view.stream.rows.push_back(attempt.result());
        for (std::size_t i = attempt.first_input(); i < attempt.start + attempt.taken.size(); ++i)
          is_matched[i] = true;
        const auto [first, last] = std::ranges::equal_range(attempt.taken, needed);
        const auto to = skip == 0   ? attempt.taken.end()
                        : skip == 1 ? attempt.taken.begin()
                        : skip == 2 ? first
                                    : last - 1;
        skipped = std::max<std::size_t>(to - attempt.taken.begin(), 1);
      }
      attempt.start += skipped;
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (!is_matched[i]) view.stream.lost.push_back({"dropped", rows[i]});
      const std::size_t reader = looks_back ? i + 1 : i;
      hold_until(rows[i], reader == rows.size() ? kNever : rows[reader].ts, source);
      if (reader < rows.size()) hold(rows[i], INT64_MIN, rows[reader].ts + within + 1 + source.lag);
    }
  }
  view.batch_sql = listed(view.stream.rows);
  return view;
}

}  // namespace headwater::test

#include "runtime/state/pattern_measures.hpp"

namespace hw::engine {
namespace {

std::vector<Type> measured_types(const plan::Match& plan, std::span<const Type> input_types) {
  std::vector<Type> types = types_at(input_types, plan.order.keys);
  for (const plan::PatternTerm& term : plan.terms) types.push_back(input_types[*term.column]);
  for (const plan::Match::Aggregated& each : plan.aggregates) types.push_back(each.aggregate.type);
  types.push_back(Type::timestamp);
  return types;
}

}  // namespace

PatternMeasures::PatternMeasures(const plan::Match& plan, std::span<const Type> input_types)
    : plan_(plan),
      measured_(plan.terms),
      tested_(plan.pattern.terms),
      places_(plan.terms.size()),
      columns_(measured_types(plan, input_types)) {
  for (const plan::Match::Aggregated& each : plan.aggregates) {
    aggregates_.emplace_back(std::span(&each.aggregate, 1), input_types);
  }
}

void PatternMeasures::add(const PatternRows& rows, Selection variables, Time time) {
  const std::int64_t start = rows.partition.start;
  words_.assign(measured_.initial().begin(), measured_.initial().end());
  for (std::int64_t i = 0; i < std::ssize(variables); ++i) {
    measured_.add_row(words_, variables[i], start + i, rows);
  }
  earlier_rows_.clear();
  for (std::size_t term = 0; term < places_.size(); ++term) {
    const std::int64_t row = measured_.row_of(term, words_, start + std::ssize(variables) - 1);
    places_[term].push_back(rows.place_of(row));
    if (row < start) earlier_rows_.push_back(row);
  }
  first_places_.push_back(rows.place_of(start));
  add_aggregates(rows, variables);
  add_parents(rows, variables);
  times_.push_back(time);
}

void PatternMeasures::add_aggregates(const PatternRows& rows, Selection variables) {
  Buffer<std::uint32_t> places;
  Buffer<std::uint32_t> groups;
  for (std::size_t i = 0; i < aggregates_.size(); ++i) {
    places.clear();
    for (std::int64_t row = 0; row < std::ssize(variables); ++row) {
      if (plan_.aggregates[i].variable.value_or(variables[row]) != variables[row]) continue;
      places.push_back(rows.place_of(rows.partition.start + row));
    }
    groups.assign(places.size(), static_cast<std::uint32_t>(size()));
    aggregates_[i].resize(size() + 1);
    aggregates_[i].add(rows.cells, rows.cells[plan_.order.time.index].cells<Time>(), places,
                       groups);
  }
}

void PatternMeasures::add_parents(const PatternRows& rows, Selection variables) {
  const PatternPartition& match = rows.partition;
  if (match.rows[match.start].ref == kNoRef) return;
  words_.assign(tested_.initial().begin(), tested_.initial().end());
  for (std::int64_t i = 0; i < std::ssize(variables) && plan_.lookback > 0; ++i) {
    tested_.add_row(words_, variables[i], match.start + i, rows);
    for (const std::size_t term : plan_.pattern.variables[variables[i]].terms) {
      if (plan_.pattern.terms[term].back == 0) continue;
      const std::int64_t row = tested_.row_of(term, words_, match.start + i);
      if (row < match.start) earlier_rows_.push_back(row);
    }
  }
  std::ranges::sort(earlier_rows_);
  earlier_rows_.resize(std::ranges::unique(earlier_rows_).begin() - earlier_rows_.begin());
  for (const std::int64_t row : earlier_rows_) {
    if (rows.place_of(row) != 0) parents_.items.push_back(match.rows[row].ref);
  }
  for (std::int64_t row = match.start; row < match.matched_end; ++row) {
    parents_.items.push_back(match.rows[row].ref);
  }
  parents_.end_list();
}

Views PatternMeasures::finish(Views cells, Failures& failures) {
  std::size_t column = 0;
  for (const std::size_t key : plan_.order.keys)
    columns_[column++].append(cells[key], first_places_);
  for (std::size_t term = 0; term < places_.size(); ++term) {
    columns_[column++].append(cells[*plan_.terms[term].column], places_[term]);
  }
  for (Groups& aggregate : aggregates_) {
    aggregate.finish(first_rows(size()), columns_, column++, failures);
  }
  std::ranges::copy(times_, columns_[column].extend<Time>(size()));
  return columns_.views();
}

void PatternMeasures::clear() {
  times_.clear();
  first_places_.clear();
  for (Buffer<std::uint32_t>& places : places_) places.clear();
  for (Groups& aggregate : aggregates_) aggregate.clear();
  parents_.clear();
  columns_.clear();
}

}  // namespace hw::engine

#include "runtime/state/groups.hpp"

namespace hw::engine {

Groups::Groups(std::span<const plan::Aggregate> aggregates, std::span<const Type> input_types)
    : aggregates_(aggregates) {
  std::vector<Type> types;
  for (const plan::Aggregate& aggregate : aggregates) {
    pick<Type>(input_types, aggregate.arguments, types);
    accumulators_.push_back(make_accumulator(aggregate, types));
  }
}

void Groups::resize(std::size_t groups) {
  for (const auto& accumulator : accumulators_) accumulator->resize(groups);
}

void Groups::clear() {
  for (const auto& accumulator : accumulators_) accumulator->clear();
}

std::size_t Groups::bytes_held() const {
  std::size_t bytes = 0;
  for (const auto& accumulator : accumulators_) bytes += accumulator->bytes_held();
  return bytes;
}

void Groups::add(Views columns, const Time* times, Selection rows, Selection groups) {
  for (std::size_t i = 0; i < accumulators_.size(); ++i) {
    const plan::Aggregate& aggregate = aggregates_[i];
    pick(columns, aggregate.arguments, arguments_);
    if (!aggregate.filter) {
      accumulators_[i]->add(arguments_, times, rows, groups);
      continue;
    }
    const ColumnView& filter = columns[*aggregate.filter];
    Buffer<std::uint32_t> passed;
    Buffer<std::uint32_t> their_groups;
    for (std::size_t j = 0; j < rows.size(); ++j) {
      if (filter.is_null(rows[j]) || filter.at<std::uint8_t>(rows[j]) == 0) continue;
      passed.push_back(rows[j]);
      their_groups.push_back(groups[j]);
    }
    accumulators_[i]->add(arguments_, times, passed, their_groups);
  }
}

void Groups::merge(const Groups& later, Selection from, Selection to) {
  for (std::size_t i = 0; i < accumulators_.size(); ++i) {
    accumulators_[i]->merge(*later.accumulators_[i], from, to);
  }
}

void Groups::finish(Selection groups, Columns& into, std::size_t first_column, Failures& failures) {
  for (std::size_t i = 0; i < accumulators_.size(); ++i) {
    accumulators_[i]->finish(groups, into[first_column + i], failures);
  }
}

void Groups::save(Saver& saver) const {
  for (const auto& accumulator : accumulators_) accumulator->save(saver);
}

void Groups::load(Loader& loader, std::size_t groups) {
  resize(groups);
  for (const auto& accumulator : accumulators_) accumulator->load(loader, groups);
}

}  // namespace hw::engine

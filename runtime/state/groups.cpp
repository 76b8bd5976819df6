#include "runtime/state/groups.hpp"

namespace hw::engine {

Groups::Groups(const plan::Window& window, std::span<const Type> input_types) : window_(&window) {
  std::vector<Type> types;
  for (const plan::Aggregate& aggregate : window.aggregates) {
    pick<Type>(input_types, aggregate.arguments, types);
    accumulators_.push_back(make_accumulator(aggregate, types));
  }
}

void Groups::resize(std::size_t groups) {
  for (const auto& accumulator : accumulators_) accumulator->resize(groups);
  if (!members_.empty()) chains_.resize(groups);
}

void Groups::clear() {
  for (const auto& accumulator : accumulators_) accumulator->clear();
  members_.clear();
  chains_.clear();
}

std::size_t Groups::bytes_held() const {
  std::size_t bytes = members_.bytes_held() + chains_.bytes_held();
  for (const auto& accumulator : accumulators_) bytes += accumulator->bytes_held();
  return bytes;
}

void Groups::add(Views columns, Selection rows, Selection groups) {
  if (!members_.empty()) chains_.add(groups);
  const Time* times = columns[window_->time.index].cells<Time>();
  for (std::size_t i = 0; i < accumulators_.size(); ++i) {
    const plan::Aggregate& aggregate = window_->aggregates[i];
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

void Groups::copy_members(const Groups& source, std::uint32_t from, std::uint32_t to) {
  if (source.members_.empty()) return;
  const std::size_t first = members_.size();
  source.members_of(from, members_);
  chains_.resize(to + 1);
  for (std::size_t i = first; i < members_.size(); ++i) chains_.add({&to, 1});
}

void Groups::save(Saver& saver) const {
  saver(members_.size());
  saver.refs(members_);
  saver.array<std::uint32_t>(chains_.groups());
  for (const auto& accumulator : accumulators_) accumulator->save(saver);
}

void Groups::load(Loader& loader, std::size_t groups) {
  loader.held_refs(loader.count(~std::uint32_t{0}), members_);
  resize(groups);
  chains_.resize(groups);
  chains_.add(loader.places(members_.size(), groups));
  for (const auto& accumulator : accumulators_) accumulator->load(loader, groups);
}

}  // namespace hw::engine

#include "forward/lookup/wanted_inputs.hpp"

namespace hw {

void WantedInputs::clear() {
  runs_.clear();
  is_wanted_.clear();
  left_ = 0;
}

void WantedInputs::add(PartitionId partition, std::span<const std::uint64_t> numbers) {
  runs_.push_back({partition, numbers, is_wanted_.size()});
  is_wanted_.resize(is_wanted_.size() + numbers.size(), true);
  left_ += numbers.size();
}

void WantedInputs::set_wanted(std::size_t position, bool is_wanted) {
  if (is_wanted_[position] == is_wanted) return;
  is_wanted_[position] = is_wanted;
  left_ = is_wanted ? left_ + 1 : left_ - 1;
}

std::size_t WantedInputs::position_of(const InputId& id) const {
  const Run& run =
      *std::ranges::lower_bound(runs_, PartitionId{id.stream, id.partition}, {}, &Run::partition);
  return run.first_position +
         (std::ranges::lower_bound(run.numbers, id.number) - run.numbers.begin());
}

InputId WantedInputs::at(std::size_t position) const {
  const Run& run = *(std::ranges::upper_bound(runs_, position, {}, &Run::first_position) - 1);
  return {run.partition.stream, run.partition.partition,
          run.numbers[position - run.first_position]};
}

bool WantedInputs::overlaps(const IdSpan& span) const {
  const Run some = within(span);
  for (std::size_t i = 0; i < some.numbers.size(); ++i) {
    if (is_wanted_[some.first_position + i]) return true;
  }
  return false;
}

WantedInputs::Run WantedInputs::within(const IdSpan& span) const {
  const auto run = std::ranges::lower_bound(runs_, span.partition, {}, &Run::partition);
  if (run == runs_.end() || run->partition != span.partition) return {};
  const auto first = std::ranges::lower_bound(run->numbers, span.first);
  const auto end = std::upper_bound(first, run->numbers.end(), span.last);
  return {span.partition, {first, end}, run->first_position + (first - run->numbers.begin())};
}

}  // namespace hw

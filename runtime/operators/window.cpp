#include "runtime/operators/window.hpp"

namespace hw::engine {

Window::Window(const OperatorArgs& args)
    : Operator(args),
      plan_(std::get<plan::Window>(args.node.operation)),
      columns_(closed_types()),
      lineage_(context_.ancestry, add_store(), [this](std::uint32_t row, Buffer<Ref>& parents) {
        add_parents(closed_.groups[row], parents);
      }) {}

std::vector<Type> Window::closed_types() const {
  std::vector<Type> types = types_at(input_types(), plan_.keys);
  for (const plan::Aggregate& aggregate : plan_.aggregates) types.push_back(aggregate.type);
  types.insert(types.end(), 3, Type::timestamp);
  return types;
}

void Window::find_ticks() {
  const Buffer<Time>& ends = closed_.ends;
  for (std::size_t row = 0; row < ends.size(); ++row) {
    const bool is_as_before = row > 0 && ends[row] == ends[row - 1];
    ticks_[row] = is_as_before ? ticks_[row - 1] : tick_reaching(ends[row], plan_.time);
  }
}

void Window::emit_closed(const KeyTable& keys, Groups& groups, Membership* membership,
                         Selection member_groups) {
  const std::size_t count = closed_.groups.size();
  columns_.clear();
  const Views key_columns = keys.keys();
  for (std::size_t i = 0; i < key_columns.size(); ++i) {
    columns_[i].append(key_columns[i], closed_.keys);
  }
  groups.finish(closed_.groups, columns_, key_columns.size(), failures_);
  const std::size_t start_column = columns_.width() - 3;
  std::copy_n(closed_.starts.data(), count, columns_[start_column].extend<Time>(count));
  Time* ends = columns_[start_column + 1].extend<Time>(count);
  Time* window_times = columns_[start_column + 2].extend<Time>(count);
  times_.resize(count);
  for (std::size_t row = 0; row < count; ++row) {
    times_[row] = closed_.ends[row] - 1;
    ends[row] = closed_.ends[row] - plan_.overhang;
    window_times[row] = ends[row] - plan_.resolution;
  }
  ticks_.resize(count);
  if (context_.merges_by_tick()) find_ticks();
  lineage_.use_membership(membership, member_groups);
  Batch batch{columns_.views(),  times_.data(), count,
              first_rows(count), &lineage_,     {ticks_.data()}};
  reject_failed(batch, failures_, unfailed_);
  emit_new(transform(plan_.transform, batch));
  context_.count_made(count);
}

}  // namespace hw::engine

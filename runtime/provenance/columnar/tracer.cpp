#include "runtime/provenance/columnar/tracer.hpp"

namespace hw::engine {
namespace {

Trace::Slice add_values(Views columns, std::size_t row, Trace& trace) {
  const auto first = static_cast<std::uint32_t>(trace.values.size());
  for (const ColumnView& column : columns) trace.values.push_back(column.value(row));
  return {first, static_cast<std::uint32_t>(columns.size())};
}

Trace::Slice since(std::size_t first, const std::vector<std::uint32_t>& all) {
  return {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(all.size() - first)};
}

template <class T>
void permute(std::vector<T>& items, Selection order) {
  std::vector<T> ordered;
  ordered.reserve(items.size());
  for (const std::uint32_t index : order) ordered.push_back(items[index]);
  items.swap(ordered);
}

void sort_slice(Trace::Slice slice, std::vector<std::uint32_t>& all) {
  const auto first = all.begin() + slice.first;
  if (!std::is_sorted(first, first + slice.count)) std::sort(first, first + slice.count);
}

void drop_repeats(Trace::Slice& slice, std::vector<std::uint32_t>& all) {
  const auto first = all.begin() + slice.first;
  slice.count = std::unique(first, first + slice.count) - first;
}

// Greater for children than for their parents. It tells steps apart only if they have numbers.
std::pair<std::size_t, std::uint64_t> step_id(Place step) {
  const Store& store = step.segment->store;
  return {store.rank, store.is_numbered() ? ~step.segment->number(step.row) : 0};
}

}  // namespace

void Tracer::trace_result(Ref ref, const Stream& view, const NewRows& results, std::size_t row,
                          Trace& into) {
  const auto [segment, stored_row] = ancestry_.locate(ref);
  const bool is_own_step =
      segment->store.kind == Store::Kind::step && segment->store.stream == &view;
  trace(is_own_step ? segment->parents_of(stored_row) : Refs(&ref, 1), into);
  into.number = results.number(row);
  into.result.view = &view;
  into.result.time = results.times[row];
  into.result.values = add_values(results.columns, row, into);
}

void Tracer::trace(Refs parents, Trace& trace) {
  trace.clear();
  visits_.clear();
  steps_.clear();
  inputs_.clear();
  add_parents(parents, 1, trace.result, trace);
  for (std::uint32_t i = 0; i < steps_.size(); ++i) {
    const auto [segment, row] = steps_[i];
    Trace::Derived step{segment->store.stream, segment->time(row),
                        add_values(segment->columns.views(), row, trace)};
    add_parents(segment->parents_of(row), i + 2, step, trace);
    trace.steps.push_back(step);
  }
  put_in_order(trace);
  if (ancestry_.has_copies()) merge_copies(trace);
}

void Tracer::add_parents(Refs parents, std::uint32_t child, Trace::Derived& row, Trace& trace) {
  const std::size_t first_step = trace.parent_steps.size();
  const std::size_t first_input = trace.parent_inputs.size();
  work_.clear();
  work_.push_back(parents);
  for (std::size_t next = 0; next < work_.size(); ++next) {
    for (const Ref ref : Refs(work_[next])) {
      const Place place = ancestry_.locate(ref);
      Visit& parent = visit(ref, place, trace);
      if (std::exchange(parent.child, child) == child) continue;
      switch (place.segment->store.kind) {
        case Store::Kind::input:
          trace.parent_inputs.push_back(parent.index);
          break;
        case Store::Kind::step:
          trace.parent_steps.push_back(parent.index);
          break;
        case Store::Kind::link:
          work_.push_back(place.segment->parents_of(place.row));
      }
    }
  }
  row.parent_steps = since(first_step, trace.parent_steps);
  row.parent_inputs = since(first_input, trace.parent_inputs);
}

Tracer::Visit& Tracer::visit(Ref ref, Place place, Trace& trace) {
  // A mark counts only if the visit that it names agrees, so marks never need clearing.
  std::uint32_t& mark = place.segment->at(place.segment->marks, place.row);
  if (mark < visits_.size() && visits_[mark].ref == ref) return visits_[mark];
  mark = static_cast<std::uint32_t>(visits_.size());
  const Store::Kind kind = place.segment->store.kind;
  std::vector<Place>& places = kind == Store::Kind::input ? inputs_ : steps_;
  visits_.push_back({ref, static_cast<std::uint32_t>(places.size()), 0});
  if (kind != Store::Kind::link) places.push_back(place);
  if (kind == Store::Kind::input) trace.inputs.push_back(place.segment->id(place.row));
  return visits_.back();
}

void Tracer::put_in_order(Trace& trace) {
  // Finds the order of `count` rows, and renumbers the parents to match. False if they have it.
  const auto reorder = [&](std::size_t count, std::vector<std::uint32_t>& parents, auto before) {
    std::uint32_t in_order = 1;
    while (in_order < count && !before(in_order, in_order - 1)) ++in_order;
    if (in_order >= count) return false;
    order_ = all_rows(count);
    std::stable_sort(order_.begin(), order_.end(), before);
    new_index_.resize(count);
    for (std::uint32_t i = 0; i < count; ++i) new_index_[order_[i]] = i;
    for (std::uint32_t& parent : parents) parent = new_index_[parent];
    return true;
  };
  if (reorder(inputs_.size(), trace.parent_inputs,
              [&](auto a, auto b) { return trace.inputs[a] < trace.inputs[b]; })) {
    permute(trace.inputs, order_);
    permute(inputs_, order_);
  }
  if (reorder(steps_.size(), trace.parent_steps,
              [&](auto a, auto b) { return step_id(steps_[a]) > step_id(steps_[b]); })) {
    permute(trace.steps, order_);
    permute(steps_, order_);
  }
  const auto sort_parents = [&](const Trace::Derived& row) {
    sort_slice(row.parent_steps, trace.parent_steps);
    sort_slice(row.parent_inputs, trace.parent_inputs);
  };
  sort_parents(trace.result);
  std::for_each(trace.steps.begin(), trace.steps.end(), sort_parents);
}

// Being in order, the copies of a row lie side by side.
void Tracer::merge_copies(Trace& trace) {
  const auto merge = [&](auto& rows, std::vector<Place>& places,
                         std::vector<std::uint32_t>& parents, auto id_of) {
    new_index_.resize(rows.size());
    std::uint32_t kept = 0;
    for (std::uint32_t i = 0; i < rows.size(); ++i) {
      if (kept == 0 || id_of(i) != id_of(kept - 1)) {
        rows[kept] = rows[i];
        places[kept++] = places[i];
      }
      new_index_[i] = kept - 1;
    }
    rows.resize(kept);
    places.resize(kept);
    for (std::uint32_t& parent : parents) parent = new_index_[parent];
  };
  merge(trace.inputs, inputs_, trace.parent_inputs, [&](auto i) { return trace.inputs[i]; });
  merge(trace.steps, steps_, trace.parent_steps, [&](auto i) { return step_id(steps_[i]); });
  const auto merge_parents = [&](Trace::Derived& row) {
    drop_repeats(row.parent_steps, trace.parent_steps);
    drop_repeats(row.parent_inputs, trace.parent_inputs);
  };
  merge_parents(trace.result);
  std::ranges::for_each(trace.steps, merge_parents);
}

void Tracer::add_input_rows(Trace& trace) const {
  for (const auto [segment, row] : inputs_) {
    trace.input_rows.push_back({segment->store.stream, segment->time(row),
                                add_values(segment->columns.views(), row, trace)});
  }
}

}  // namespace hw::engine

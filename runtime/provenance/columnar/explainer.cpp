#include "runtime/provenance/columnar/explainer.hpp"

namespace hw::engine {
namespace {

constexpr std::size_t kManySteps = std::size_t{1} << 16;

// Renumbers the items of the lists from `first_list` on, unless `new_positions` is empty, and
// leaves each list ascending and distinct.
void renumber(Lists<std::uint32_t>& lists, std::size_t first_list, Selection new_positions) {
  std::uint32_t* items = lists.items.data();
  std::uint32_t* from = items + lists.start(first_list);
  std::uint32_t* to = from;
  for (std::size_t list = first_list; list < lists.ends.size(); ++list) {
    std::uint32_t* end = items + lists.ends[list];
    if (!new_positions.empty()) {
      for (std::uint32_t* item = from; item < end; ++item) *item = new_positions[*item];
    }
    if (!std::is_sorted(from, end)) std::sort(from, end);
    for (const std::uint32_t* start = to; from < end; ++from) {
      if (to == start || to[-1] != *from) *to++ = *from;
    }
    lists.ends[list] = static_cast<std::uint32_t>(to - items);
  }
  lists.items.resize(to - items);
}

// Of the lists from `first_list` on, keeps those at `order`, in that order.
void keep_lists(Lists<std::uint32_t>& lists, std::size_t first_list, Selection order) {
  Lists<std::uint32_t> kept;
  for (const std::uint32_t list : order) {
    kept.items.append(lists.of(first_list + list));
    kept.end_list();
  }
  const std::uint32_t start = lists.start(first_list);
  lists.items.resize(start);
  lists.items.append(kept.items);
  lists.ends.resize(first_list);
  for (const std::uint32_t end : kept.ends) lists.ends.push_back(start + end);
}

void clear_steps(Explanations& all) {
  all.steps.clear();
  all.step_times.clear();
  all.step_cells.clear();
  all.parent_steps.clear();
  all.parent_inputs.clear();
}

}  // namespace

std::size_t bytes_held(const Explanations& all) {
  std::size_t bytes = all.inputs.bytes_held() + all.input_partitions.bytes_held() +
                      all.steps.bytes_held() + all.step_times.bytes_held() +
                      all.parent_steps.bytes_held() + all.parent_inputs.bytes_held();
  for (const auto* list : {&all.input_cells, &all.step_cells}) {
    for (const Explanations::Cells& cells : *list) bytes += cells.columns.bytes_held();
  }
  return bytes;
}

void Explainer::explain(Refs rows, std::size_t enough, Explanations& into) {
  out_ = &into;
  clear_steps(into);
  inputs_.begin(into);
  step_cells_.text_bytes = 0;
  into.size = 0;
  while (into.size < rows.size() && weight() < enough) {
    const RowLocation at = ancestry_.locate(rows[into.size]);
    // A result that its view's own window or join made is stored as a step, but is not its own
    // step.
    const bool is_own_step =
        at.chunk->store.kind == Store::Kind::step && at.chunk->store.stream == into.view;
    const Membership* membership = is_own_step ? at.chunk->membership : nullptr;
    if (membership != nullptr && membership->numbers.are_cited) {
      inputs_.add_result(membership->numbers, at.chunk->groups[at.row]);
    } else if (const Refs parents =
                   is_own_step ? ancestry_.parents_of(at) : rows.subspan(into.size, 1);
               !inputs_.add_result(parents)) {
      while (into.steps.ends.size() < into.size) add_result_without_steps(into.steps.ends.size());
      add_result_with_steps(parents);
    }
    ++into.size;
  }
  if (into.steps.items.empty()) {
    clear_steps(into);
  } else {
    while (into.steps.ends.size() < into.size) add_result_without_steps(into.steps.ends.size());
  }
  inputs_.end();
  if (steps_.size() > kManySteps) steps_ = {};
}

// In ancestors, where a long text counts as several.
std::size_t Explainer::weight() const {
  constexpr std::size_t kTextBytesPerAncestor = 32;
  return out_->inputs.items.size() + out_->steps.items.size() +
         (inputs_.text_bytes() + step_cells_.text_bytes) / kTextBytesPerAncestor;
}

void Explainer::add_result_without_steps(std::size_t result) {
  const std::size_t count = out_->inputs.of(result).size();
  std::uint32_t* parents = out_->parent_inputs.items.extend(count);
  std::iota(parents, parents + count, 0);
  out_->parent_inputs.end_list();
  out_->parent_steps.end_list();
  out_->steps.end_list();
}

void Explainer::add_result_with_steps(Refs parents) {
  const std::size_t first_list = out_->parent_steps.ends.size();
  steps_.clear();
  links_.clear();
  add_parents(parents, 1);
  for (std::uint32_t i = 0; i < steps_.size(); ++i) {
    add_parents(ancestry_.parents_of(ancestry_.locate(steps_[i].ref)), i + 2);
    report_growth(i);
  }
  order_steps(first_list);
  renumber(out_->parent_inputs, first_list, inputs_.end_result());
  write_steps();
}

// Adds a list of parents for one row, looking through links.
void Explainer::add_parents(Refs parents, std::uint32_t child) {
  unexpanded_.clear();
  for (std::size_t next = 0;; ++next) {
    for (const Ref ref : parents) {
      const RowLocation at = ancestry_.locate(ref);
      switch (at.chunk->store.kind) {
        case Store::Kind::input:
          out_->parent_inputs.items.push_back(inputs_.add_edge(ref, at));
          break;
        case Store::Kind::step:
          if (const std::uint32_t step = visit(steps_, ref, at);
              std::exchange(steps_[step].child, child) != child) {
            out_->parent_steps.items.push_back(step);
          }
          break;
        case Store::Kind::link:
          if (const std::uint32_t link = visit(links_, ref, at);
              std::exchange(links_[link].child, child) != child) {
            unexpanded_.push_back(ref);
          }
          break;
      }
    }
    if (next == unexpanded_.size()) break;
    parents = ancestry_.parents_of(ancestry_.locate(unexpanded_[next]));
  }
  out_->parent_steps.end_list();
  out_->parent_inputs.end_list();
}

// A mark counts only if the visit that it names agrees, so marks never need clearing.
std::uint32_t Explainer::visit(Buffer<Visit>& visits, Ref ref, RowLocation at) {
  std::uint32_t& mark = at.chunk->mark_of(at.row);
  if (mark >= visits.size() || visits[mark].ref != ref) {
    mark = static_cast<std::uint32_t>(visits.size());
    visits.push_back({ref, 0});
  }
  return mark;
}

// Puts children before their parents, and merges the copies that other workers sent of one step.
void Explainer::order_steps(std::size_t first_list) {
  const bool has_copies = ancestry_.has_copies();
  const auto key_of = [&](std::uint32_t step) {
    const auto [chunk, row] = ancestry_.locate(steps_[step].ref);
    return std::pair(~chunk->store.rank, has_copies ? chunk->numbers()[row] : step);
  };
  std::uint32_t in_order = 1;
  while (in_order < steps_.size() && key_of(in_order - 1) < key_of(in_order)) ++in_order;
  if (in_order >= steps_.size()) return renumber(out_->parent_steps, first_list, {});

  Buffer<std::uint32_t> order = all_rows(steps_.size());
  std::sort(order.begin(), order.end(), [&](auto a, auto b) { return key_of(a) < key_of(b); });
  Buffer<std::uint32_t> new_positions;
  new_positions.resize(order.size());
  std::uint32_t kept = 0;
  for (const std::uint32_t step : order) {
    if (kept == 0 || key_of(step) != key_of(order[kept - 1])) order[kept++] = step;
    new_positions[step] = kept - 1;
  }
  order.resize(kept);
  keep(steps_, order);
  keep_lists(out_->parent_steps, first_list + 1, order);
  keep_lists(out_->parent_inputs, first_list + 1, order);
  renumber(out_->parent_steps, first_list, new_positions);
}

void Explainer::report_growth(std::size_t steps_done) const {
  if (!on_growth || steps_done % kManySteps != kManySteps - 1) return;
  on_growth(bytes_held(*out_) + steps_.bytes_held());
}

void Explainer::write_steps() {
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    const RowLocation at = ancestry_.locate(steps_[i].ref);
    out_->steps.items.push_back(at.chunk->store.stream->index);
    out_->step_times.push_back(at.chunk->times[at.row]);
    step_cells_.add(at, out_->step_cells);
    report_growth(i);
  }
  step_cells_.flush(out_->step_cells);
  out_->steps.end_list();
}

}  // namespace hw::engine

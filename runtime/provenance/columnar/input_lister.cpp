#include "runtime/provenance/columnar/input_lister.hpp"

namespace hw::engine {
namespace {

constexpr std::size_t kManyEdges = std::size_t{1} << 16;

// Of the items from `first` on, keeps those at `order`, in that order.
template <class T>
void keep_tail(Buffer<T>& items, std::size_t first, Selection order) {
  if (items.empty()) return;
  const std::size_t end = items.size();
  T* kept = items.extend(order.size());
  for (const std::uint32_t item : order) *kept++ = items[first + item];
  std::copy(items.begin() + end, items.end(), items.begin() + first);
  items.resize(first + order.size());
}

}  // namespace

void InputLister::begin(Explanations& into) {
  out_ = &into;
  cells_.text_bytes = 0;
  into.inputs.clear();
  into.partitions.clear();
  into.input_partitions.clear();
  into.input_cells.clear();
}

void InputLister::end() {
  cells_.flush(out_->input_cells);
  for (Buffer<std::uint32_t>* scratch : {&order_, &positions_}) {
    if (scratch->bytes_held() > kManyEdges * sizeof(std::uint32_t)) *scratch = {};
  }
  if (refs_.bytes_held() > kManyEdges * sizeof(Ref)) refs_ = {};
}

bool InputLister::add_result(Refs parents) {
  if (citations_ != nullptr && add_numbers(parents)) return true;
  for (const Ref ref : parents) {
    if (ancestry_.locate(ref).chunk->store.kind != Store::Kind::input) return false;
  }
  for (const Ref ref : parents) add_edge(ref, ancestry_.locate(ref));
  end_result();
  return true;
}

void InputLister::add_result(const Membership::Numbers& numbers, std::uint32_t group) {
  const std::uint32_t partition = partition_index(*numbers.store);
  Buffer<std::uint64_t>& items = out_->inputs.items;
  if (numbers.turns != 0) {
    std::generate_n(items.extend(numbers.turns), numbers.turns,
                    [next = numbers.least + group, stride = numbers.stride]() mutable {
                      return std::exchange(next, next + stride);
                    });
  } else {
    const Selection members = numbers.above_least.of(group);
    std::ranges::transform(members, items.extend(members.size()),
                           [least = numbers.least](std::uint32_t above) { return least + above; });
  }
  if (out_->partitions.size() > 1)
    out_->input_partitions.resize(out_->inputs.items.size(), partition);
  out_->inputs.end_list();
}

// The common case for a feed, with the least work for each edge: inputs of one partition.
bool InputLister::add_numbers(Refs parents) {
  Store& store = ancestry_.locate(parents[0]).chunk->store;
  if (store.kind != Store::Kind::input) return false;
  const std::uint32_t partition = partition_index(store);
  Buffer<std::uint64_t>& all = out_->inputs.items;
  const std::size_t first = all.size();
  std::uint64_t* const numbers = all.extend(parents.size());
  std::uint64_t* end = numbers;
  for (const Ref ref : parents) {
    const RowLocation at = ancestry_.locate(ref);
    if (&at.chunk->store != &store) {
      all.resize(first);
      return false;
    }
    *end++ = at.chunk->numbers()[at.row];
    citations_->cite(at);
  }
  if (std::adjacent_find(numbers, end, std::greater_equal()) != end) {
    std::sort(numbers, end);
    all.resize(std::unique(numbers, end) - all.data());
  }
  if (out_->partitions.size() > 1) out_->input_partitions.resize(all.size(), partition);
  out_->inputs.end_list();
  return true;
}

std::uint32_t InputLister::add_edge(Ref ref, RowLocation at) {
  const std::uint32_t partition = partition_index(at.chunk->store);
  if (out_->partitions.size() > 1) out_->input_partitions.push_back(partition);
  out_->inputs.items.push_back(at.chunk->numbers()[at.row]);
  if (citations_ != nullptr) {
    citations_->cite(at);
  } else {
    refs_.push_back(ref);
  }
  return static_cast<std::uint32_t>(out_->inputs.items.size() - 1 - first_edge());
}

std::uint32_t InputLister::partition_index(Store& store) {
  std::vector<PartitionId>& partitions = out_->partitions;
  const std::uint32_t planned = store.stream->index;
  const PartitionId id{citations_ != nullptr ? citations_->streams.of(planned).index : planned,
                       store.partition};
  if (store.mark < partitions.size() && partitions[store.mark] == id) return store.mark;
  if (partitions.size() == 1) out_->input_partitions.assign(out_->inputs.items.size(), 0);
  partitions.push_back(id);
  return store.mark = static_cast<std::uint32_t>(partitions.size() - 1);
}

Selection InputLister::end_result() {
  sort_edges();
  for (const Ref ref : refs_) cells_.add(ancestry_.locate(ref), out_->input_cells);
  refs_.clear();
  out_->inputs.end_list();
  return positions_;
}

// Most of a window's rows lie close together, and can be put in place without comparing them.
bool InputLister::order_close_numbers(std::span<const std::uint64_t> numbers) {
  constexpr std::uint32_t kNoEdge = ~std::uint32_t{0};
  const auto [least, most] = std::ranges::minmax(numbers);
  if (most - least >= 4 * numbers.size()) return false;
  order_.assign(most - least + 1, kNoEdge);
  for (std::uint32_t edge = 0; edge < numbers.size(); ++edge) {
    std::uint32_t& first = order_[numbers[edge] - least];
    first = std::min(first, edge);
    positions_[edge] = first;
  }
  order_.resize(std::remove(order_.begin(), order_.end(), kNoEdge) - order_.begin());
  // So far, each edge's position names the first edge to the same input.
  Buffer<std::uint32_t> places;
  places.resize(numbers.size());
  for (std::uint32_t place = 0; place < order_.size(); ++place) places[order_[place]] = place;
  for (std::uint32_t& position : positions_) position = places[position];
  return true;
}

void InputLister::sort_edges() {
  positions_.clear();
  const std::size_t first = first_edge();
  const std::size_t count = out_->inputs.items.size() - first;
  const std::uint64_t* numbers = out_->inputs.items.data() + first;
  const Buffer<std::uint32_t>& partitions = out_->input_partitions;
  const auto is_before = [&](std::uint32_t a, std::uint32_t b) {
    if (partitions.empty() || partitions[first + a] == partitions[first + b]) {
      return numbers[a] < numbers[b];
    }
    return out_->partitions[partitions[first + a]] < out_->partitions[partitions[first + b]];
  };
  std::uint32_t in_order = 1;
  while (in_order < count && is_before(in_order - 1, in_order)) ++in_order;
  if (in_order >= count) return;

  positions_.resize(count);
  if (!partitions.empty() || !order_close_numbers({numbers, count})) {
    order_.resize(count);
    std::iota(order_.begin(), order_.end(), 0);
    std::sort(order_.begin(), order_.end(), is_before);
    std::uint32_t kept = 0;
    for (const std::uint32_t edge : order_) {
      if (kept == 0 || is_before(order_[kept - 1], edge)) order_[kept++] = edge;
      positions_[edge] = kept - 1;
    }
    order_.resize(kept);
  }
  keep_tail(out_->inputs.items, first, order_);
  keep_tail(out_->input_partitions, first, order_);
  keep_tail(refs_, 0, order_);
}

}  // namespace hw::engine

#include "runtime/exchange/message_writer.hpp"

namespace hw::engine {
namespace {

constexpr std::size_t kFullWeight = std::size_t{4} << 20;
constexpr std::size_t kBatchesExpected = 10;  // in a message of inputs

// A column that grew a few rows at a time would spend more on that than on its cells.
Column with_room(Type type, std::size_t rows) {
  Column column(type);
  if (type != Type::boolean && !has_offsets(type)) column.extend<std::int64_t>(rows);
  column.clear();
  return column;
}

ExchangeMessage::Ancestors no_rows_of(const Store& store, std::size_t expected) {
  expected = std::min(expected, kBatchRows);
  ExchangeMessage::Ancestors none{static_cast<std::uint32_t>(store.rank), store.partition};
  none.values.reserve(store.types.size());
  for (const Type type : store.types) none.values.push_back(with_room(type, expected));
  none.numbers = with_room(Type::bigint, expected);
  return none;
}

template <class Of>
void add_numbers(Selection rows, Column& into, Of of) {
  auto* number = into.extend<std::int64_t>(rows.size());
  for (const std::uint32_t row : rows) *number++ = static_cast<std::int64_t>(of(row));
}

void add_values(Views columns, Selection rows, ExchangeMessage::Ancestors& into) {
  for (std::size_t i = 0; i < columns.size(); ++i) into.values[i].append(columns[i], rows);
  into.size += rows.size();
}

// Columns that are not among `shared` are numbered on from there.
void find_layout(Views columns, Views shared, std::vector<std::uint32_t>& layout) {
  layout.clear();
  std::size_t next = shared.size();
  for (const ColumnView& column : columns) {
    const auto same = std::ranges::find_if(shared, [&](const ColumnView& other) {
      return std::tie(column.type, column.values, column.offsets, column.nulls) ==
             std::tie(other.type, other.values, other.offsets, other.nulls);
    });
    layout.push_back(same != shared.end() ? same - shared.begin() : next++);
  }
}

bool is_of(const ExchangeMessage::Ancestors& rows, const Store& store) {
  return rows.rank == store.rank && rows.partition == store.partition;
}

}  // namespace

bool MessageWriter::pack(const Batch& batch, Selection rows, ExchangeMessage& message) {
  const Store& store = batch.lineage->store();
  const bool are_inputs = ancestry_.is_kept() && store.kind == Store::Kind::input;
  const NewRows& inputs = batch.lineage->rows();
  const Views shared = are_inputs ? inputs.columns : Views();
  find_layout(batch.columns, shared, layout_);
  if (message.size > 0) {
    const bool is_alike = are_inputs
                              ? message.times.size() == 0 && is_of(message.ancestors[0], store)
                              : !ancestry_.is_kept();
    if (!is_alike || layout_ != message.layout || message.size + rows.size() > kBatchRows ||
        message.bytes_held() >= kFullWeight) {
      return false;
    }
  }
  message.size += rows.size();
  message.layout = layout_;
  for (std::size_t i = 0; i < layout_.size(); ++i) {
    if (layout_[i] < shared.size()) continue;
    const std::size_t own = layout_[i] - shared.size();
    if (own == message.values.size()) message.values.emplace_back(batch.columns[i].type);
    message.values[own].append(batch.columns[i], rows);
  }
  if (are_inputs) {
    // They need never be stored here.
    if (message.ancestors.empty())
      message.ancestors.push_back(no_rows_of(store, kBatchesExpected * rows.size()));
    add_values(shared, rows, message.ancestors[0]);
    add_numbers(rows, message.ancestors[0].numbers, [&](auto row) { return inputs.numbers[row]; });
    return true;
  }
  add_numbers(rows, message.times, [&](auto row) { return batch.times[row]; });
  held_.clear();
  batch.lineage->hold(rows, held_);
  find_ancestors(held_);
  add_ancestors(message);
  add_places(held_, message.places);
  ancestry_.release(held_);
  return true;
}

void MessageWriter::find_ancestors(Refs refs) {
  found_.clear();
  const Refs ancestors = walk_.find(refs);
  places_.resize(ancestors.size());
  for (const Ref ref : ancestors) {
    const auto [chunk, row] = ancestry_.locate(ref);
    // As in the walk, a mark counts only if what it names agrees.
    if (chunk->mark >= found_.size() || found_[chunk->mark].chunk != chunk) {
      chunk->mark = found_.size();
      found_.emplace_back(Found{chunk}).rows.reserve(chunk->size());
    }
    found_[chunk->mark].rows.push_back(row);
  }
}

void MessageWriter::add_ancestors(ExchangeMessage& message) {
  std::ranges::sort(found_, {}, [](const Found& found) {
    const Chunk& chunk = *found.chunk;
    return std::tuple(chunk.store.rank, chunk.store.partition, chunk.numbers()[0], chunk.position);
  });
  order_chains();

  const Store* store = nullptr;
  std::size_t weight = 0;
  std::uint32_t place = 0;
  for (Found& found : found_) {
    const Chunk& chunk = *found.chunk;
    if (!std::ranges::is_sorted(found.rows)) std::ranges::sort(found.rows);
    if (&chunk.store != store || weight >= kFullWeight ||
        message.ancestors.back().size + found.rows.size() > kBatchRows) {
      store = &chunk.store;
      weight = 0;
      message.ancestors.push_back(no_rows_of(*store, places_.size() - place));
    }
    for (const std::uint32_t row : found.rows) places_[found.chunk->mark_of(row)] = place++;
    if (!store->is_chain) weight += chunk.weight;
    add_rows(found, message.ancestors.back());
  }
}

// The links of a chain go one by one, each after its parents.
void MessageWriter::order_chains() {
  if (std::ranges::none_of(found_, [](const Found& each) { return each.chunk->store.is_chain; }))
    return;
  std::vector<Found> ordered;
  Buffer<RowLocation> links;
  for (auto each = found_.begin(); each != found_.end(); ++each) {
    const Store& store = each->chunk->store;
    if (!store.is_chain) {
      ordered.push_back(std::move(*each));
      continue;
    }
    for (const std::uint32_t row : each->rows) links.push_back({each->chunk, row});
    if (each + 1 != found_.end() && &each[1].chunk->store == &store) continue;
    sort_chain(links);
    for (const auto [chunk, row] : links) ordered.emplace_back(Found{chunk}).rows.push_back(row);
    links.clear();
  }
  found_ = std::move(ordered);
}

void MessageWriter::add_rows(const Found& found, ExchangeMessage::Ancestors& into) {
  const Chunk& chunk = *found.chunk;
  const Store::Kind kind = chunk.store.kind;
  add_values(chunk.columns(), found.rows, into);
  if (kind != Store::Kind::link) {
    add_numbers(found.rows, into.numbers, [&](auto row) { return chunk.numbers()[row]; });
  }
  if (kind == Store::Kind::step) {
    add_numbers(found.rows, into.times, [&](auto row) { return chunk.times[row]; });
  }
  if (kind == Store::Kind::input) return;
  const auto parents_of = [&](std::uint32_t row) {
    return ancestry_.parents_of({found.chunk, row});
  };
  add_numbers(found.rows, into.parent_counts, [&](auto row) { return parents_of(row).size(); });
  for (const std::uint32_t row : found.rows) add_places(parents_of(row), into.parents);
}

void MessageWriter::add_places(Refs refs, Column& into) const {
  auto* place = into.extend<std::int64_t>(refs.size());
  for (const Ref ref : refs) {
    const auto [chunk, row] = ancestry_.locate(ref);
    *place++ = places_[chunk->mark_of(row)];
  }
}

}  // namespace hw::engine

#include "runtime/checkpoint/archive.hpp"

#include "runtime/columns/validation.hpp"
#include "runtime/provenance/columnar/ancestry.hpp"

namespace hw::engine {
namespace {

constexpr std::size_t kWord = sizeof(std::int64_t);
constexpr std::uint32_t kAbsent = ~std::uint32_t{0};

std::size_t width_of(Type type) { return type == Type::boolean ? 1 : kWord; }

}  // namespace

std::vector<Store*> stores_by_rank(Ancestry& ancestry) {
  std::vector<Store*> stores;
  for (Store& store : ancestry.stores()) stores.push_back(&store);
  std::ranges::sort(stores, {},
                    [](const Store* store) { return std::pair(store->rank, store->partition); });
  return stores;
}

void Saver::columns(Views columns, std::size_t rows) {
  for (const ColumnView& column : columns) {
    array<std::uint8_t>({column.nulls, column.nulls == nullptr ? 0 : rows});
    if (has_offsets(column.type)) array<std::uint32_t>({column.offsets, rows + 1});
    bytes({column.cells<char>(),
           has_offsets(column.type) ? column.offsets[rows] : rows * width_of(column.type)});
  }
}

void Saver::id(const std::optional<InputId>& id) {
  (*this)(id.has_value());
  if (id) (*this)(id->stream, id->partition, id->number);
}

void Saver::stored_rows() { stored_rows(stores_by_rank(ancestry_)); }

// Each store is a list of pieces, which ends with one of no rows. A row is known from then on by
// its position among all that were saved, which its mark holds meanwhile.
void Saver::stored_rows(std::span<Store* const> stores) {
  std::uint32_t saved = 0;
  Buffer<std::uint32_t> live;
  Buffer<std::int64_t> stamps;
  Buffer<std::uint32_t> parent_counts;
  Buffer<Ref> parents;
  for (const Store* store : stores) {
    if (store->is_chain) {
      chain(*store, saved);
      continue;
    }
    Columns values(store->types);
    for (const auto& chunk : store->chunks) {
      live.clear();
      stamps.clear();
      parent_counts.clear();
      parents.clear();
      for (std::uint32_t row = 0; row < chunk->size(); ++row) {
        if (!chunk->is_alive(row)) continue;
        live.push_back(row);
        chunk->mark_of(row) = saved++;
        if (store->kind == Store::Kind::input) {
          stamps.push_back(static_cast<std::int64_t>(chunk->numbers()[row]));
          continue;
        }
        stamps.push_back(store->kind == Store::Kind::step ? chunk->times[row] : 0);
        const Refs own = ancestry_.parents_of({chunk.get(), row});
        parent_counts.push_back(static_cast<std::uint32_t>(own.size()));
        parents.append(own);
      }
      if (live.empty()) continue;
      (*this)(live.size());
      array<std::int64_t>(stamps);
      values.clear();
      values.append_ascending(chunk->columns(), live);
      columns(values.views(), live.size());
      array<std::uint32_t>(parent_counts);
      refs(parents);
    }
    (*this)(0);
  }
}

// A count of links, and then the parents of each.
void Saver::chain(const Store& store, std::uint32_t& saved) {
  Buffer<RowLocation> links;
  for (const auto& chunk : store.chunks) {
    for (std::uint32_t row = 0; row < chunk->size(); ++row) {
      if (chunk->is_alive(row)) links.push_back({chunk.get(), row});
    }
  }
  sort_chain(links);
  (*this)(links.size());
  for (const RowLocation link : links) {
    link.chunk->mark_of(link.row) = saved++;
    refs(ancestry_.parents_of(link));
  }
}

void Saver::refs(Refs refs) {
  Buffer<std::uint32_t> positions;
  std::uint32_t* position = positions.extend(refs.size());
  for (const Ref ref : refs) {
    const RowLocation at = ref == kNoRef ? RowLocation{} : ancestry_.locate(ref);
    *position++ = ref == kNoRef ? kAbsent : at.chunk->mark_of(at.row);
  }
  array<std::uint32_t>(positions);
}

void Saver::members(Refs rows, Selection groups) {
  (*this)(rows.size());
  refs(rows);
  array<std::uint32_t>(groups);
}

void Loader::expect_sound(const Value& cell) {
  expect(cell.type != Type::timestamp || is_plausible(cell.integer));
  expect(is_well_formed(cell.type, cell.bytes));
}

Reason Loader::reason() {
  const auto reason = static_cast<Reason>(count(static_cast<std::size_t>(Reason::error)));
  expect(reason >= Reason::late);
  return reason;
}

Time Loader::time() {
  const Time time = word();
  expect(time == kNoTime || time == kEndOfTime || is_plausible(time));
  return time;
}

Time Loader::row_time() {
  const Time time = word();
  expect(is_plausible(time));
  return time;
}

std::int64_t Loader::row_number() { return static_cast<std::int64_t>(count(kEndOfTime / 4)); }

Selection Loader::indices(std::size_t size, std::size_t end) {
  const Selection all = array<std::uint32_t>(size);
  for (const std::uint32_t index : all) expect(index < end);
  return all;
}

std::span<const Time> Loader::times() {
  const auto times = array<Time>();
  for (const Time time : times) expect(time == kNoTime || is_plausible(time));
  return times;
}

std::vector<ColumnView> Loader::columns(std::span<const Type> types, std::size_t rows) {
  std::vector<ColumnView> columns;
  for (const Type type : types) {
    ColumnView& column = columns.emplace_back(ColumnView{type});
    const auto nulls = array<std::uint8_t>();
    expect(nulls.empty() || nulls.size() == rows);
    if (!nulls.empty()) column.nulls = nulls.data();
    if (has_offsets(type)) {
      column.offsets = array<std::uint32_t>(rows + 1).data();
      expect(std::is_sorted(column.offsets, column.offsets + rows + 1));
    }
    column.values =
        array<char>(has_offsets(type) ? column.offsets[rows] : rows * width_of(type)).data();
    if (type != Type::timestamp && !has_offsets(type)) continue;
    for (std::size_t row = 0; row < rows; ++row) expect_sound(column.value(row));
  }
  return columns;
}

std::optional<InputId> Loader::id(std::size_t streams) {
  if (count(1) == 0) return std::nullopt;
  InputId id{static_cast<std::uint32_t>(count(streams - 1))};
  (*this)(id.partition, id.number);
  return id;
}

void Loader::stored_rows() { stored_rows(stores_by_rank(ancestry_)); }

void Loader::stored_rows(std::span<Store* const> stores) {
  for (Store* store : stores) {
    if (store->is_chain) {
      load_chain(*store);
      continue;
    }
    const std::size_t possible_parents = loaded_.size();
    while (const std::size_t rows = count(kBatchRows)) load_piece(*store, rows, possible_parents);
  }
}

void Loader::load_chain(Store& store) {
  Buffer<Ref> parents;
  for (std::size_t links = entries(); links > 0; --links) {
    parents.clear();
    for (const std::uint32_t position : array<std::uint32_t>()) {
      expect(position < loaded_.size());
      parents.push_back(loaded_[position]);
    }
    expect(!parents.empty());
    loaded_.push_back(ancestry_.add_to_chain(store, parents));
  }
}

void Loader::load_piece(Store& store, std::size_t rows, std::size_t possible_parents) {
  const auto stamps = array<std::int64_t>(rows);
  const std::vector<ColumnView> values = columns(store.types, rows);
  Lists<Ref> parents;
  std::size_t total = 0;
  for (const std::uint32_t count :
       array<std::uint32_t>(store.kind == Store::Kind::input ? 0 : rows)) {
    total += count;
    expect(count > 0 && total < kAbsent);
    parents.ends.push_back(static_cast<std::uint32_t>(total));
  }
  append(parents.items, loaded_.data(), indices(total, possible_parents));
  Buffer<RefRun> added;
  ancestry_.add(store,
                {values, stamps.data(), {reinterpret_cast<const std::uint64_t*>(stamps.data())}},
                first_rows(rows), parents, added);
  append_refs(loaded_, added);
}

void Loader::refs(std::size_t size, Buffer<Ref>& into, bool may_be_absent) {
  for (const std::uint32_t position : array<std::uint32_t>(ancestry_.is_kept() ? size : 0)) {
    expect(position < loaded_.size() || (may_be_absent && position == kAbsent));
    into.push_back(position == kAbsent ? kNoRef : loaded_[position]);
  }
}

void Loader::held_refs(std::size_t size, Buffer<Ref>& into, bool may_be_absent) {
  const std::size_t first = into.size();
  refs(size, into, may_be_absent);
  for (const Ref& ref : Refs(into).subspan(first)) {
    if (ref != kNoRef) ancestry_.hold(Refs(&ref, 1));
  }
}

Selection Loader::members(std::size_t group_count, Buffer<Ref>& rows) {
  const std::size_t size = count(ancestry_.is_kept() ? kAbsent : 0);
  held_refs(size, rows);
  const Selection groups = indices(size, group_count);
  std::vector<bool> has_member(ancestry_.is_kept() ? group_count : 0);
  for (const std::uint32_t group : groups) has_member[group] = true;
  expect(std::find(has_member.begin(), has_member.end(), false) == has_member.end());
  return groups;
}

void Loader::finish() {
  expect(is_at_end());
  ancestry_.release(loaded_);
}

}  // namespace hw::engine

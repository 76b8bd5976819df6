#include "runtime/exchange/message_reader.hpp"

#include "runtime/base/error.hpp"

namespace hw::engine {
namespace {

const std::int64_t* numbers_in(const Column& column, std::size_t size) {
  expect_of_message(column.type() == Type::bigint && column.size() == size);
  return column.view().cells<std::int64_t>();
}

void expect_plausible(const Time* times, std::size_t size, bool may_be_absent) {
  expect_of_message(std::all_of(times, times + size, [&](Time time) {
    return is_plausible(time) || (may_be_absent && time == kNoTime);
  }));
}

const Time* times_in(const Column& column, std::size_t size) {
  const Time* times = numbers_in(column, size);
  expect_plausible(times, size, true);
  return times;
}

void add_views(const std::vector<Column>& columns, std::size_t size,
               std::vector<ColumnView>& into) {
  for (const Column& column : columns) {
    expect_of_message(column.size() == size);
    into.push_back(column.view());
    if (column.type() == Type::timestamp) expect_plausible(into.back().cells<Time>(), size, false);
  }
}

void expect_types(Views columns, std::span<const Type> types) {
  expect_of_message(std::ranges::equal(columns, types, {}, &ColumnView::type));
}

}  // namespace

void expect_of_message(bool holds) {
  if (!holds) fail(Code::corrupt, "what another worker sent does not fit this query");
}

Batch MessageReader::unpack(const ExchangeMessage& message, std::span<const Type> types) {
  const std::size_t size = message.size;
  expect_of_message(size > 0 && size <= kBatchRows);
  oldest_input_ = kEndOfTime;
  const Store* last = nullptr;
  for (const ExchangeMessage::Ancestors& rows : message.ancestors) last = &store(rows);

  const Time* times = nullptr;
  if (message.times.size() == 0) {
    expect_of_message(message.ancestors.size() == 1 && last->kind == Store::Kind::input &&
                      stored_.size() == size);
    const std::int32_t column = last->stream->time_column;
    if (column < 0) no_times_.assign(size, kNoTime);
    times = column < 0 ? no_times_.data() : views_[column].cells<Time>();
    lineage_.begin_stored(stored_);
  } else {
    times = times_in(message.times, size);
    views_.clear();
    refs_.clear();
    add_refs(message.places, refs_);
    expect_of_message(refs_.size() == (ancestry_.is_kept() ? size : 0));
    lineage_.begin_stored(refs_);
  }

  add_views(message.values, size, views_);
  columns_.clear();
  for (const std::uint32_t place : message.layout) {
    expect_of_message(place < views_.size());
    columns_.push_back(views_[place]);
  }
  expect_types(columns_, types);
  return {columns_, times, size, first_rows(size), &lineage_};
}

void MessageReader::release() {
  ancestry_.release(stored_);
  stored_.clear();
}

const Store& MessageReader::store(const ExchangeMessage::Ancestors& rows) {
  const auto found = std::ranges::find_if(ancestry_.stores(), [&](const Store& store) {
    return store.rank == rows.rank && store.partition == rows.partition;
  });
  const std::size_t size = rows.size;
  expect_of_message(ancestry_.is_kept() && found != ancestry_.stores().end() && size > 0 &&
                    size <= kBatchRows);
  Store& store = *found;
  views_.clear();
  add_views(rows.values, size, views_);
  expect_types(views_, store.types);

  if (store.is_chain) return store_chain(store, rows);
  NewRows added{views_};
  if (store.kind != Store::Kind::link) {
    added.numbers.listed = reinterpret_cast<const std::uint64_t*>(numbers_in(rows.numbers, size));
  }
  if (store.kind == Store::Kind::step) added.times = times_in(rows.times, size);
  parents_.clear();
  if (store.kind != Store::Kind::input) {
    add_refs(rows.parents, parents_.items);
    std::size_t end = 0;
    for (const std::size_t count : std::span(numbers_in(rows.parent_counts, size), size)) {
      expect_of_message(count > 0 && count <= parents_.items.size() - end);
      parents_.ends.push_back(static_cast<std::uint32_t>(end += count));
    }
    expect_of_message(end == parents_.items.size());
  } else if (const std::int32_t column = store.stream->time_column; column >= 0) {
    const Time* times = views_[column].cells<Time>();
    oldest_input_ = std::min(oldest_input_, *std::min_element(times, times + size));
  }
  added_.clear();
  ancestry_.add(store, added, first_rows(size), parents_, added_);
  append_refs(stored_, added_);
  return store;
}

const Store& MessageReader::store_chain(Store& store, const ExchangeMessage::Ancestors& links) {
  std::span places(numbers_in(links.parents, links.parents.size()), links.parents.size());
  for (const std::size_t count :
       std::span(numbers_in(links.parent_counts, links.size), links.size)) {
    expect_of_message(count > 0 && count <= places.size());
    refs_.clear();
    add_refs(places.first(count), refs_);
    stored_.push_back(ancestry_.add_to_chain(store, refs_));
    places = places.subspan(count);
  }
  return store;
}

void MessageReader::add_refs(std::span<const std::int64_t> places, Buffer<Ref>& into) const {
  for (const std::size_t place : places) {
    expect_of_message(place < stored_.size());
    into.push_back(stored_[place]);
  }
}

void MessageReader::add_refs(const Column& places, Buffer<Ref>& into) const {
  add_refs({numbers_in(places, places.size()), places.size()}, into);
}

}  // namespace hw::engine

#include "runtime/recovery/backlog.hpp"

#include "runtime/base/error.hpp"

namespace hw::engine {

using Kind = Call::Kind;

void fail_as_changed(const Stream& table, std::uint32_t partition) {
  fail(Code::corrupt,
       "the input has changed: the rows given to partition {} of table {} after the checkpoint are "
       "not those that it had before the restart",
       partition, table.name);
}

void Backlog::add(const Call& call, const Payload& payload) {
  std::vector<Type> types;
  for (const ColumnView& column : payload.columns) types.push_back(column.type);
  Item item{call, Columns(types), {}, std::string(payload.message), ++arrivals_};
  item.rows.append_ascending(payload.columns, first_rows(call.count));
  if (payload.numbers != nullptr) item.numbers.append({payload.numbers, call.count});
  by_source_[{call.table, call.partition}].push_back(std::move(item));
  is_finished_ = is_finished_ || call.kind == Kind::finish;
}

std::optional<Backlog::Item> Backlog::take(const Call& wanted, const Stream& table,
                                           std::uint64_t last_number) {
  std::deque<Item>& items = by_source_[{wanted.table, wanted.partition}];
  std::uint64_t available = 0;
  for (auto item = items.begin(); item != items.end() && available < wanted.count;) {
    const Kind kind = item->call.kind;
    if (kind == Kind::advance || kind == Kind::idle) {
      // The earlier run's own calls of these kinds are in its log.
      item = items.erase(item);
    } else if (kind == wanted.kind) {
      available += item->call.count - item->used;
      ++item;
    } else {
      fail_as_changed(table, wanted.partition);
    }
  }
  if (available >= wanted.count) return take_rows(items, wanted, last_number);
  if (is_finished_) fail_as_changed(table, wanted.partition);
  return std::nullopt;
}

Backlog::Item Backlog::take_rows(std::deque<Item>& items, const Call& wanted,
                                 std::uint64_t last_number) {
  Item taken{wanted, Columns(items.front().rows.types()), {}, items.front().message};
  while (taken.numbers.size() < wanted.count) {
    Item& item = items.front();
    const Selection rows = first_rows(item.call.count).subspan(item.used);
    const Selection some = rows.first(std::min(rows.size(), wanted.count - taken.numbers.size()));
    taken.rows.append_ascending(item.rows.views(), some);
    for (const std::uint32_t row : some) {
      last_number = item.numbers.empty() ? last_number + 1 : item.numbers[row];
      taken.numbers.push_back(last_number);
    }
    item.used += some.size();
    if (item.used == item.call.count) items.pop_front();
  }
  return taken;
}

std::vector<Backlog::Item> Backlog::take_rest() {
  std::vector<Item> rest;
  for (auto& [source, items] : by_source_) {
    for (Item& item : items) {
      const Selection unused = first_rows(item.call.count).subspan(item.used);
      item.rows.keep(unused);
      keep(item.numbers, unused);
      item.call.count = unused.size();
      rest.push_back(std::move(item));
    }
  }
  std::sort(rest.begin(), rest.end(), [](auto& a, auto& b) { return a.arrival < b.arrival; });
  return rest;
}

}  // namespace hw::engine

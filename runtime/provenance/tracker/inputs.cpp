// Making inputs, with numbers that no held input has.

#include <algorithm>
#include <optional>

#include "runtime/provenance/tracker/tracker.hpp"

namespace hw::tracker {
namespace {

// Uses up numbers that are greater than all before them, and so cannot repeat. Returns nothing, and
// uses none up, if they are not. `numbers` may be NULL.
std::optional<RowNumbers> take_ascending(StreamPartition& table, const std::uint64_t* numbers,
                                         std::size_t count) {
  if (numbers != nullptr &&
      std::adjacent_find(numbers, numbers + count, std::greater_equal()) != numbers + count) {
    return std::nullopt;
  }
  // Numbers may start at 0, as Kafka's offsets do, though `last_number` is 0 before the first.
  if (numbers != nullptr && numbers[0] == 0 && table.has_used_zero.exchange(true)) {
    return std::nullopt;
  }
  std::uint64_t last = table.last_number.load(std::memory_order_relaxed);
  RowNumbers taken;
  do {
    taken = {numbers, last + 1};
    if ((last != 0 && taken[0] <= last) || taken[count - 1] < taken[0]) return std::nullopt;
  } while (!table.last_number.compare_exchange_weak(last, taken[count - 1]));
  return taken;
}

}  // namespace

void Tracker::input(StreamPartition& table, const CheckedRows& rows, const std::uint64_t* numbers,
                    std::span<Handle> made) {
  events_.check_open();
  if (mode_ == Mode::off || made.empty()) return;
  claim(table, StreamPartition::Origin::here);
  all_or_none(made, [&] {
    while (!try_input(table, rows, numbers, made)) pool_.track_numbers();
  });
}

bool Tracker::try_input(StreamPartition& table, const CheckedRows& rows,
                        const std::uint64_t* numbers, std::span<Handle> made) {
  NodePool::Allocator allocator(pool_);
  if (!allocator.tracks_numbers()) {
    const std::optional<RowNumbers> taken = take_ascending(table, numbers, made.size());
    if (!taken) return false;
    for (std::size_t row = 0; row < made.size(); ++row) {
      made[row] = handle_of(make_input(allocator, table, (*taken)[row], rows, row));
    }
    allocator.count_rows(table.stream->index, made.size());
    return true;
  }
  allocator.with_held_numbers([&](HeldNumbers& held) {
    const RowNumbers taken{numbers, table.last_number + 1};
    for (std::size_t row = 0; row < made.size(); ++row) {
      if (held.contains(table.id, taken[row])) {
        fail(Code::invalid_argument, "{} repeats the number of an input that is still held",
             input_name(*table.stream, table.partition, taken[row]));
      }
      made[row] = handle_of(make_input(allocator, table, taken[row], rows, row));
      held.insert(node_of(made[row]));
    }
    table.last_number = taken[made.size() - 1];
  });
  allocator.count_rows(table.stream->index, made.size());
  return true;
}

// A feed could not tell when an input that is both made here and imported has expired.
void Tracker::claim(StreamPartition& table, StreamPartition::Origin origin) const {
  if (mode_ != Mode::forward) return;
  StreamPartition::Origin known = table.origin;
  if (known == StreamPartition::Origin::unused &&
      table.origin.compare_exchange_strong(known, origin))
    return;
  if (known == origin) return;
  fail(Code::invalid_argument,
       "partition {} of {} cannot have both inputs made here and imported ones: give each exporter "
       "its own",
       table.partition, table.stream->name);
}

}  // namespace hw::tracker

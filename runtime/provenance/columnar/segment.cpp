#include "runtime/provenance/columnar/segment.hpp"

#include <numeric>

namespace hw::engine {
namespace {

constexpr std::size_t kCountsWeight = 16;

}  // namespace

Segment::Segment(Store& owner) : store(owner), columns(owner.types) {}

Time Segment::time(std::size_t row) const {
  if (store.kind == Store::Kind::step) return times[row];
  const std::int32_t column = store.stream->time_column;
  return column < 0 ? kNoTime : columns[column].view().at<Time>(row);
}

InputId Segment::id(std::size_t row) const {
  return {store.stream->index, store.partition, number(row)};
}

std::size_t Segment::weight_of(std::size_t first_row, std::size_t count) const {
  std::size_t total = count * (kCountsWeight + columns.width() * sizeof(std::int64_t));
  for (std::size_t i = 0; store.has_text && i < columns.width(); ++i) {
    if (!has_offsets(columns[i].type())) continue;
    const std::uint32_t* offsets = columns[i].view().offsets + first_row;
    total += offsets[count] - offsets[0];
  }
  if (store.kind != Store::Kind::input) {
    const std::size_t first = first_row == 0 ? 0 : parents.ends[first_row - 1];
    total += (parents.ends[first_row + count - 1] - first) * sizeof(Ref);
  }
  return total;
}

void Segment::append(const NewRows& source, Selection rows) {
  const std::size_t first = size();
  columns.append_ascending(source.columns, rows);
  if (store.kind == Store::Kind::step) hw::append(times, source.times, rows);
  if (store.is_numbered()) {
    if (first == 0) first_number = source.number(rows[0]);
    const bool counts_up = numbers.empty() && source.numbers == nullptr && is_contiguous(rows) &&
                           source.number(rows[0]) == first_number + first;
    if (!counts_up) {
      if (numbers.empty()) {
        numbers.resize(first);
        std::iota(numbers.begin(), numbers.end(), first_number);
      }
      std::uint64_t* to = numbers.extend(rows.size());
      for (const std::uint32_t row : rows) *to++ = source.number(row);
    }
  }
  holds.resize(first + rows.size(), 1);
  weight += weight_of(first, rows.size());
  account();
}

void Segment::adopt(const Segment& source, Selection rows) {
  const std::size_t first = size();
  hw::append(holds, source.holds.data(), rows);
  columns.append_ascending(source.columns.views(), rows);
  if (store.kind == Store::Kind::step) hw::append(times, source.times.data(), rows);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::uint32_t row = rows[i];
    origins.push_back(source.is_old() ? source.origins[row] : source.page * kPageRows + row);
    if (source.is_pinned(row)) at(pins, first + i) = source.pins[row];
    if (source.is_announced(row)) at(announced, first + i) = kAnnounced;
    if (store.is_numbered()) numbers.push_back(source.number(row));
    if (store.kind != Store::Kind::input) {
      parents.refs.append(source.parents.of(row));
      parents.end_row();
    }
  }
  weight += weight_of(first, rows.size());
  account();
}

void Segment::clear() {
  origins.clear();
  holds.clear();
  pins.clear();
  marks.clear();
  announced.clear();
  columns.clear();
  times.clear();
  numbers.clear();
  parents.clear();
  weight = dead_weight = 0;
}

void Segment::account() {
  store.bytes -= bytes;
  bytes = sizeof(Segment) + origins.bytes_held() + holds.bytes_held() + pins.bytes_held() +
          marks.bytes_held() + announced.bytes_held() + columns.bytes_held() + times.bytes_held() +
          numbers.bytes_held() + parents.refs.bytes_held() + parents.ends.bytes_held();
  store.bytes += bytes;
}

}  // namespace hw::engine

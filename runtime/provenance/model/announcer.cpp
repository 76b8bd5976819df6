#include "runtime/provenance/model/announcer.hpp"

#include <algorithm>

namespace hw {
namespace {

constexpr std::size_t kFewestInEvent = 256;
constexpr std::size_t kMostWaitingText = std::size_t{1} << 20;

}  // namespace

Announcer::Partition& Announcer::partition(const Stream& table, std::uint32_t number) {
  return partitions_.try_emplace({table.index, number}, table, number).first->second;
}

void Announcer::announce(Partition& partition, Views columns, RowNumbers numbers, Selection rows) {
  if (waiting_in_ != &partition) {
    send_inputs();
    waiting_.emplace(types_of(partition.table));
    waiting_in_ = &partition;
  }
  rows_.clear();
  for (const std::uint32_t row : rows) {
    if (partition.live.add({numbers[row], 1}) == 0) continue;
    // Two events cost less than sorting many rows into one.
    if (waiting_numbers_.size() >= kFewestInEvent && numbers[row] < waiting_numbers_.back()) {
      waiting_->append(columns, rows_);
      send_inputs();
      rows_.clear();
    }
    rows_.push_back(row);
    waiting_numbers_.push_back(numbers[row]);
  }
  waiting_->append(columns, rows_);
  const std::size_t count = waiting_numbers_.size();
  if (count >= kBatchRows || variable_bytes(waiting_->views(), 0, count) >= kMostWaitingText) {
    send_inputs();
  }
}

void Announcer::announce(Partition& partition, Views columns, NumberRange numbers) {
  if (partition.live.contains_any(numbers)) {
    return announce(partition, columns, {nullptr, numbers.first}, all_rows(numbers.count));
  }
  send_inputs();
  partition.live.add(numbers);
  send(partition, {&numbers, 1}, columns);
}

void Announcer::send_inputs() {
  Buffer<std::uint64_t>& numbers = waiting_numbers_;
  if (numbers.empty()) return;
  if (!std::is_sorted(numbers.begin(), numbers.end())) {
    rows_ = all_rows(numbers.size());
    std::sort(rows_.begin(), rows_.end(), [&](auto a, auto b) { return numbers[a] < numbers[b]; });
    waiting_->keep(rows_);
    keep(numbers, rows_);
  }
  ranges_.clear();
  for (const std::uint64_t number : numbers) append_range(ranges_, {number, 1});
  send(*waiting_in_, ranges_, waiting_->views());
  numbers.clear();
  waiting_->clear();
}

void Announcer::send(Partition& partition, NumberRanges numbers, Views columns) {
  if (partition.expires_by_time) schedule_expiries(partition, numbers, columns);
  listener_().on_inputs(partition.table, partition.number, numbers, columns);
}

void Announcer::schedule_expiries(Partition& partition, NumberRanges numbers, Views columns) {
  const std::int32_t time_column = partition.table.time_column;
  const auto time_of = [&](std::size_t row) {
    // A lookup table's rows stay until the end.
    return time_column < 0 ? kEndOfTime - 1 : columns[time_column].at<Time>(row);
  };
  std::size_t row = 0;
  auto due = by_time_.end();
  for (const NumberRange& range : numbers) {
    for (std::uint64_t done = 0; done < range.count;) {
      const Time time = time_of(row);
      std::uint64_t count = 1;
      while (done + count < range.count && time_of(row + count) == time) ++count;
      if (due == by_time_.end() || due->first != time) due = by_time_.try_emplace(time).first;
      due->second.push_back({&partition, {range.first + done, count}});
      done += count;
      row += count;
    }
  }
}

void Announcer::expire_before(Time horizon) {
  for (; !by_time_.empty() && by_time_.begin()->first < horizon; by_time_.erase(by_time_.begin())) {
    for (const Expiry& due : by_time_.begin()->second) due.partition->live.expire(due.numbers);
  }
}

void Announcer::expire_all() {
  by_time_.clear();
  for (auto& [id, partition] : partitions_) {
    ranges_.clear();
    partition.live.list(ranges_);
    for (const NumberRange& range : ranges_) partition.live.expire(range);
  }
}

void Announcer::send_expiries() {
  for (auto& [id, partition] : partitions_) send_expiries(partition);
}

void Announcer::send_expiries(Partition& partition) {
  if (!partition.live.has_expired()) return;
  ranges_.clear();
  partition.live.take_expired(ranges_);
  if (!ranges_.empty()) listener_().on_expired(partition.table, partition.number, ranges_);
}

}  // namespace hw

// The option max_jump: a row whose time is far ahead of the rows on both sides of it is rejected,
// so that it does not make all the later ones late. After a real gap, the next row is ahead too.

#include <algorithm>

#include "runtime/base/format.hpp"
#include "runtime/columns/validation.hpp"
#include "runtime/operators/table.hpp"

namespace hw::engine {
namespace {

NewRows row_of(const Table::Jump& jump) {
  return {jump.cells.views(), &jump.time, {nullptr, jump.number}};
}

}  // namespace

bool Table::is_lone(Time jump, Time next) const {
  return next < jump - std::max(*plan_.max_jump, plan_.lateness);
}

bool Table::screen_jumps(Partition& partition, const NewRows& rows, std::size_t count, Time now) {
  const Time ceiling = latest_accepted(now);
  Time watermark = std::max(watermark_, partition.watermark);
  bool has_accepted = false;
  std::optional<std::uint32_t> jump;  // in this batch
  const std::size_t known = malformed_.size();
  for (std::uint32_t row = 0, fault = 0; row < count; ++row) {
    const Time time = rows.times[row];
    // A row that will be rejected says nothing of where time stands.
    if (fault < known && malformed_[fault].row == row) {
      ++fault;
      continue;
    }
    if (time < std::max(watermark, kEarliestTime) || time > ceiling) continue;

    if (partition.jump && is_lone(partition.jump->time, time)) {
      reject_jump(partition, row_of(*partition.jump), 0, time);
      partition.jump.reset();
    } else if (partition.jump) {
      accept_jump(partition);
      watermark = std::max(watermark, partition.watermark);
      has_accepted = true;
    } else if (jump && is_lone(rows.times[*jump], time)) {
      reject_jump(partition, rows, *jump, time);
      malformed_.push_back({*jump, {}});
    } else if (jump) {
      watermark = rows.times[*jump] - plan_.lateness;
    }
    jump.reset();
    if (time - plan_.lateness - *plan_.max_jump > watermark) {
      jump = row;
    } else {
      watermark = std::max(watermark, time - plan_.lateness);
    }
  }
  if (jump) {
    partition.jump = Jump{Columns(types()), rows.numbers[*jump], rows.times[*jump]};
    partition.jump->cells.append(rows.columns, {&*jump, 1});
    malformed_.push_back({*jump, {}});
  }
  keep_first_of_each_row(malformed_);
  return has_accepted;
}

void Table::reject_jump(const Partition& partition, const NewRows& rows, std::size_t row,
                        Time next) {
  Rejection made = rejection(
      partition, rows.numbers[row], Reason::future,
      fmt::format("{} is more than max_jump ({}) ahead of the rows around it; the next has {}",
                  format_time(rows.times[row]), format_duration(*plan_.max_jump),
                  format_time(next)));
  made.time = rows.times[row];
  reject_row(std::move(made), rows, row);
}

void Table::accept_jump(Partition& partition) {
  const Jump jump = *std::exchange(partition.jump, std::nullopt);
  Failures of_batch = std::exchange(malformed_, {});
  // With its own time for the clock, as it has been held against max_future already.
  emit_accepted(partition, row_of(jump), 1, jump.time, context_.ticks.begin_push(1, watermark_));
  malformed_ = std::move(of_batch);
}

void Table::confirm_jump(Partition& partition, Time time) {
  if (partition.jump && !is_lone(partition.jump->time, time)) accept_jump(partition);
}

std::size_t Table::bytes_held() const {
  if (!plan_.max_jump) return 0;
  std::size_t bytes = 0;
  for (const Partition& partition : partitions_) {
    if (partition.jump) bytes += partition.jump->cells.bytes_held();
  }
  return bytes;
}

void Table::save_jump(const Partition& partition, Saver& saver) const {
  saver(partition.jump.has_value());
  if (!partition.jump) return;
  saver(partition.jump->number);
  saver.columns(partition.jump->cells.views(), 1);
}

void Table::load_jump(Partition& partition, Loader& loader) const {
  if (loader.count(1) == 0) return;
  Jump jump{Columns(types()), static_cast<std::uint64_t>(loader.word()), kNoTime};
  jump.cells.append(loader.columns(types(), 1), first_rows(1));
  const Value time = jump.cells[stream().time_column].view().value(0);
  Loader::expect(time.type != Type::null && time.integer >= kEarliestTime &&
                 time.integer <= kLatestTime);
  jump.time = time.integer;
  partition.jump = std::move(jump);
}

}  // namespace hw::engine

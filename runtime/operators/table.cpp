#include "runtime/operators/table.hpp"

#include "runtime/columns/validation.hpp"
#include "runtime/results/packed_row.hpp"

namespace hw::engine {
namespace {

using State = Table::Partition::State;

constexpr std::size_t kMaxPartitions = 4096;
constexpr Duration kLongestTick = kSecond;

}  // namespace

Table::Table(const OperatorArgs& args)
    : Operator(args), plan_(std::get<plan::Table>(args.node.operation)), cells_(stream(), plan_) {
  if (is_lookup()) no_times_.assign(kBatchRows, kNoTime);
}

Table::Partition& Table::open(std::uint32_t number) {
  if (watermark_ == kEndOfTime) fail(Code::out_of_order, "table {} has ended", stream().name);
  if (partitions_.size() == kMaxPartitions) {
    fail(Code::limit, "table {} may have {} partitions at most", stream().name, kMaxPartitions);
  }
  Ancestry& ancestry = context_.ancestry;
  return partitions_.emplace_back(
      ancestry, ancestry.add_store(Store::Kind::input, stream(), lower_rank(), number));
}

void Table::wake(Partition& partition) {
  partition.state = State::active;
  partition.silent_since = kNoTime;
}

void Table::offer(Partition& partition, Views columns, std::size_t count,
                  const std::uint64_t* numbers, const BatchOwner* owner, Time now) {
  columns = cells_.complete(columns, count, malformed_);
  if (cells_.changes_cells()) owner = nullptr;
  const Time* times = is_lookup() ? no_times_.data() : columns[stream().time_column].cells<Time>();
  const NewRows rows{columns, times, {numbers, partition.last_number + 1}, owner};
  partition.last_number = rows.numbers[count - 1];
  rows_in_ += count;
  offered_times_ = {times, count};
  find_held_numbers(partition, rows.numbers, count);
  const bool follows_jump = plan_.max_jump && screen_jumps(partition, rows, count, now);
  if (follows_jump) find_held_numbers(partition, rows.numbers, count);
  TickClock& ticks = context_.ticks;
  emit_accepted(partition, rows, count, now,
                follows_jump ? ticks.continue_push(count) : ticks.begin_push(count, watermark_));
}

void Table::emit_accepted(Partition& partition, const NewRows& rows, std::size_t count, Time now,
                          Tick first_tick) {
  accept(partition, rows, count, now);
  emit_new({rows.columns, rows.times, count, accepted_, &partition.lineage, {nullptr, first_tick}},
           rows.numbers, rows.owner);
}

// Two inputs with one id could not be told apart, so the second is malformed.
void Table::find_held_numbers(Partition& partition, RowNumbers numbers, std::size_t count) {
  if (!context_.ancestry.is_kept()) return;
  Store& store = partition.lineage.store();
  const bool count_up = numbers.listed == nullptr && numbers[0] <= numbers[count - 1];
  if (count_up && numbers[0] > store.greatest_number) return;
  const std::size_t known = malformed_.size();
  for (std::uint32_t row = 0; row < count; ++row) {
    if (!is_held(store, numbers[row])) continue;
    malformed_.push_back(
        {row, fmt::format("its number, {}, is that of a row that is still held", numbers[row])});
  }
  if (malformed_.size() > known) keep_first_of_each_row(malformed_);
}

void Table::accept(Partition& partition, const NewRows& rows, std::size_t count, Time now) {
  const Time ceiling = latest_accepted(now);
  const bool notes_steps = context_.merges_by_tick();
  const Time least = is_lookup() ? kNoTime : std::max(watermark_, kEarliestTime);
  const Duration lateness = plan_.lateness;
  const Time* times = rows.times;
  accepted_.resize(count);
  std::uint32_t* next = accepted_.data();
  auto malformed = malformed_.begin();
  for (std::uint32_t row = 0; row < count; ++row) {
    // Runs over the rows that can be taken, up to the next that cannot.
    const std::size_t end = malformed == malformed_.end() ? count : malformed->row;
    Time floor = std::max(least, partition.watermark);
    Time newest = shifted(partition.watermark, lateness);
    std::optional<std::uint32_t> mover;
    for (; row < end && times[row] >= floor && times[row] <= ceiling; ++row) {
      *next++ = row;
      if (times[row] <= newest) continue;
      newest = times[row];
      floor = std::max(floor, newest - lateness);
      mover = row;
      if (notes_steps) context_.ticks.note_watermark(row, newest - lateness);
    }
    if (mover) {
      partition.watermark = newest - lateness;
      partition.moved_by = InputId{stream().index, partition.number(), rows.numbers[*mover]};
    }
    if (row < end) {
      reject_untimely(partition, rows, row, ceiling);
    } else if (row < count) {
      if (!malformed->message.empty()) {
        reject_row(rejection(partition, rows.numbers[row], Reason::malformed,
                             std::move(malformed->message)),
                   rows, row);
      }
      ++malformed;
    }
  }
  accepted_.resize(next - accepted_.data());
}

void Table::reject_untimely(const Partition& partition, const NewRows& rows, std::size_t row,
                            Time ceiling) {
  const Time time = rows.times[row];
  Rejection made = rejection(partition, rows.numbers[row], Reason::late, {});
  if (time < kEarliestTime || time > kLatestTime) {
    made.reason = time > 0 && plan_.max_future ? Reason::future : Reason::malformed;
    made.message = fmt::format("event time {} microseconds is not in the years 1 to 9999", time);
    return reject_row(std::move(made), rows, row);
  }
  made.time = time;
  if (time > ceiling) {
    made.reason = Reason::future;
    made.message = fmt::format("{} is more than max_future ({}) ahead of the host's clock",
                               format_time(time), format_duration(*plan_.max_future));
  } else {
    const bool is_own = partition.watermark >= watermark_;
    const Time watermark = is_own ? partition.watermark : watermark_;
    made.lateness = plan_.lateness + (watermark - time);
    made.moved_by = is_own ? partition.moved_by : moved_by_;
    made.message = fmt::format("{} is {} behind the watermark", format_time(time),
                               format_duration(watermark - time));
  }
  reject_row(std::move(made), rows, row);
}

void Table::reject_row(Rejection made, const NewRows& rows, std::size_t row) {
  if (context_.settings.keep_rejections || context_.probe != nullptr)
    made.cells = pack_row(rows.columns, row);
  context_.reject(std::move(made));
}

Rejection Table::rejection(const Partition& partition, std::uint64_t number, Reason reason,
                           std::string message) const {
  return {reason,
          &stream(),
          {{stream().index, partition.number(), number}},
          kNoTime,
          std::move(message)};
}

void Table::offer_malformed(Partition& partition, const std::uint64_t* number,
                            std::string message) {
  partition.last_number = number != nullptr ? *number : partition.last_number + 1;
  ++rows_in_;
  context_.reject(
      rejection(partition, partition.last_number, Reason::malformed, std::move(message)));
}

void Table::save_state(Saver& saver) {
  saver(rows_in_, partitions_.size());
  saver.id(moved_by_);
  for (const Partition& partition : partitions_) {
    saver(partition.number(), partition.state, partition.last_number, partition.watermark);
    saver.id(partition.moved_by);
    if (plan_.max_jump) save_jump(partition, saver);
  }
}

void Table::load_state(Loader& loader) {
  loader(rows_in_);
  std::size_t count = loader.count(kMaxPartitions);
  moved_by_ = loader.id(context_.streams.size());
  for (; count > 0; --count) {
    Partition& partition = open(static_cast<std::uint32_t>(loader.word()));
    partition.state = static_cast<State>(loader.count(static_cast<std::size_t>(State::closed)));
    loader(partition.last_number);
    partition.watermark = loader.time();
    partition.moved_by = loader.id(context_.streams.size());
    if (plan_.max_jump) load_jump(partition, loader);
  }
}

void Table::go_on_from(const Table& old) {
  const auto as_own = [&](std::optional<InputId> id) {
    if (id) id = InputId{stream().index, id->partition, id->number};
    return id;
  };
  for (const Partition& from : old.partitions_) {
    const auto found = std::ranges::find(partitions_, from.number(), &Partition::number);
    const bool is_new = found == partitions_.end();
    Partition& to = is_new ? open(from.number()) : *found;
    to.state = from.state;
    to.last_number = from.last_number;
    if (from.watermark >= to.watermark) to.moved_by = as_own(from.moved_by);
    to.watermark = std::max(to.watermark, from.watermark);
    if (!is_new || !from.jump || !plan_.max_jump || stream().columns != old.stream().columns)
      continue;
    to.jump = Jump{Columns(types()), from.jump->number, from.jump->time};
    to.jump->cells.append(from.jump->cells.views(), first_rows(1));
  }
  rows_in_ = old.rows_in_;
  rows_out_ = old.rows_out_;
  if (old.watermark_ >= watermark_) moved_by_ = as_own(old.moved_by_);
  watermark_ = std::max(watermark_, old.watermark_);
}

void Table::close_all() {
  for (Partition& partition : partitions_) {
    confirm_jump(partition, kEndOfTime);
    partition.state = State::closed;
  }
  watermark_ = kEndOfTime;
}

const Table::Partition* Table::slowest() const {
  const Partition* found = nullptr;
  for (const Partition& partition : partitions_) {
    if (partition.state != State::active) continue;
    if (found == nullptr || partition.watermark < found->watermark) found = &partition;
  }
  return found;
}

Time Table::furthest() const {
  Time greatest = kNoTime;
  for (const Partition& partition : partitions_) greatest = std::max(greatest, partition.watermark);
  return greatest;
}

void Table::raise(Time watermark, const std::optional<InputId>& moved_by) {
  watermark = std::min(watermark, watermark_limit_);
  if (watermark <= watermark_) return;
  watermark_ = watermark;
  moved_by_ = moved_by;
}

void Table::advance() {
  if (const Partition* partition = slowest()) {
    drifted_until_ = kNoTime;
    return raise(partition->watermark, partition->moved_by);
  }
  // None holds time back, so the order in which they fell silent must not matter.
  bool all_closed = !partitions_.empty();
  for (const Partition& partition : partitions_) {
    raise(partition.watermark, partition.moved_by);
    all_closed = all_closed && partition.state == State::closed;
  }
  if (all_closed) watermark_ = kEndOfTime;
}

Time Table::run_timers(Time now, const OtherTables& others,
                       const std::function<void(std::uint32_t)>& timed_out) {
  if (!plan_.idle_timeout || is_lookup() || partitions_.empty() || watermark_ == kEndOfTime) {
    return kEndOfTime;
  }
  Time next = kEndOfTime;
  Time all_silent_since = kNoTime;
  for (Partition& partition : partitions_) {
    if (partition.state == State::closed) continue;
    if (partition.is_remote && partition.state == State::active) {
      partition.silent_since = kNoTime;
      next = std::min(next, now + kLongestTick);
      continue;
    }
    if (partition.silent_since == kNoTime) {
      partition.silent_since = partition.is_remote ? now - *plan_.idle_timeout : now;
    }
    all_silent_since = std::max(all_silent_since, partition.silent_since);
    const Time timeout = partition.silent_since + *plan_.idle_timeout;
    if (timeout <= now && std::exchange(partition.state, State::idle) == State::active) {
      timed_out(partition.number());
    }
    if (partition.state == State::active) next = std::min(next, timeout);
  }
  if (next != kEndOfTime) return next;

  advance();
  const Time since = std::max(drifted_until_, all_silent_since);
  // With no row to count from, it keeps pace with the tables that have one, and goes on from where
  // they ended.
  const bool follows = !has_had_rows() && others.least_open != kEndOfTime;
  if (!has_had_rows()) raise(follows ? others.least_open : others.furthest, std::nullopt);
  if (!follows && watermark_ != kNoTime && now > since) {
    raise(std::min(watermark_ + (now - since), kLatestTime), std::nullopt);
  }
  drifted_until_ = now;
  return now + std::clamp(*plan_.idle_timeout, kMillisecond, kLongestTick);
}

template <>
std::unique_ptr<Operator> make_operator<plan::Table>(const OperatorArgs& args) {
  return std::make_unique<Table>(args);
}

}  // namespace hw::engine

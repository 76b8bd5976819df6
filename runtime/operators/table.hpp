#pragma once

#include <deque>

#include "runtime/operators/operator.hpp"
#include "runtime/operators/table_cells.hpp"

namespace hw::engine {

// Where rows enter: it numbers them, turns away those that it cannot take, and keeps the watermark.
class Table final : public Operator {
 public:
  // A row more than max_jump ahead of those before it. The next row shows whether time has really
  // moved on, so it waits for that.
  struct Jump {
    Columns cells;
    std::uint64_t number;
    Time time;
  };

  struct Partition {
    enum class State { active, idle, closed };

    Partition(Ancestry& ancestry, Store& store) : lineage(ancestry, store, nullptr) {}
    std::uint32_t number() const { return lineage.store().partition; }

    Lineage lineage;
    State state = State::active;
    bool is_remote = false;  // another worker reads it, and says how it stands
    std::uint64_t last_number = 0;
    Time watermark = kNoTime;
    std::optional<InputId> moved_by;
    std::optional<Jump> jump;
    Time silent_since = kNoTime;  // on the steady clock: the first poll after its last rows
  };

  explicit Table(const OperatorArgs& args);

  const plan::Table& plan() const { return plan_; }
  // The stream without its generated columns: what `offer` takes.
  const Stream& given() const { return cells_.given(); }
  bool is_lookup() const { return stream().time_column < 0; }
  std::uint64_t rows_in() const { return rows_in_; }
  bool has_had_rows() const { return rows_out_ > 0 || has_remote_rows_; }
  void note_remote_rows() { has_remote_rows_ = true; }

  Partition& open(std::uint32_t number);
  // Notes that the partition has something to read.
  static void wake(Partition& partition);
  // Takes up to kBatchRows rows. `now` is the host's clock.
  void offer(Partition& partition, Views columns, std::size_t count, const std::uint64_t* numbers,
             const BatchOwner* owner, Time now);
  void offer_malformed(Partition& partition, const std::uint64_t* number, std::string message);
  // Accepts the partition's waiting jump, if it has one that `time` bears out.
  void confirm_jump(Partition& partition, Time time);
  void close_all();

  // The watermarks of the tables that have had rows.
  struct OtherTables {
    Time least_open = kEndOfTime;
    Time furthest = kNoTime;
  };

  // Idles the partitions that have been silent for long enough, and moves time on if all are.
  // Returns when to call again. Both times are on the steady clock.
  Time run_timers(Time now, const OtherTables& others,
                  const std::function<void(std::uint32_t)>& timed_out);

  // The active partition with the least watermark, if there is one.
  const Partition* slowest() const;
  // The greatest watermark of any partition.
  Time furthest() const;
  // No row that it has accepted is later, and unless it has ended neither is its watermark.
  Time latest() const {
    return std::max(watermark_ == kEndOfTime ? kNoTime : watermark_,
                    shifted(furthest(), plan_.lateness));
  }
  // The times of the rows that were offered last. Good while the caller keeps their cells.
  std::span<const Time> offered_times() const { return offered_times_; }

  // ---- For a changed query
  // Takes over the partitions of the old query's table, where they stand. No watermark goes back.
  void go_on_from(const Table& old);
  // Keeps the watermark from passing `limit`.
  void hold_back(Time limit) { watermark_limit_ = limit; }

  void push(std::size_t, const Batch&) override {}
  void advance() override;
  Time quiet_until() const override { return kEndOfTime; }
  std::size_t bytes_held() const override;

  void raise(Time watermark, const std::optional<InputId>& moved_by);
  // The latest time that a row may have, when the host's clock is at `now`.
  Time latest_accepted(Time now) const {
    return plan_.max_future ? std::min(now + *plan_.max_future, kLatestTime) : kLatestTime;
  }
  std::deque<Partition>& partitions() { return partitions_; }

 private:
  void save_state(Saver& saver) override;
  void load_state(Loader& loader) override;
  void save_jump(const Partition& partition, Saver& saver) const;
  void load_jump(Partition& partition, Loader& loader) const;
  // Decides on the rows that jump ahead, and lists those that are not to be accepted now in
  // `malformed_`, with no message. True if it has accepted a row of an earlier batch.
  bool screen_jumps(Partition& partition, const NewRows& rows, std::size_t count, Time now);
  bool is_lone(Time jump, Time next) const;
  void reject_jump(const Partition& partition, const NewRows& rows, std::size_t row, Time next);
  void accept_jump(Partition& partition);
  void emit_accepted(Partition& partition, const NewRows& rows, std::size_t count, Time now,
                     Tick first_tick);
  void find_held_numbers(Partition& partition, RowNumbers numbers, std::size_t count);
  void accept(Partition& partition, const NewRows& rows, std::size_t count, Time now);
  void reject_untimely(const Partition& partition, const NewRows& rows, std::size_t row,
                       Time ceiling);
  void reject_row(Rejection made, const NewRows& rows, std::size_t row);
  Rejection rejection(const Partition& partition, std::uint64_t number, Reason reason,
                      std::string message) const;

  plan::Table& plan_;
  TableCells cells_;
  std::deque<Partition> partitions_;
  std::optional<InputId> moved_by_;
  std::uint64_t rows_in_ = 0;
  std::span<const Time> offered_times_;
  Time watermark_limit_ = kEndOfTime;
  bool has_remote_rows_ = false;
  Time drifted_until_ = kNoTime;  // on the steady clock, while all partitions are idle

  Buffer<Time> no_times_;
  Failures malformed_;
  Buffer<std::uint32_t> accepted_;
};

}  // namespace hw::engine

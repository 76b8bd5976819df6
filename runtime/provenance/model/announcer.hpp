#pragma once

#include <functional>
#include <map>
#include <optional>

#include "runtime/provenance/model/listener.hpp"
#include "runtime/provenance/model/live_set.hpp"

namespace hw {

// Tells a feed of each input twice: once before the first result that it causes, and once when it
// can cause no more. Pipelines, cluster workers and trackers all go through it.
class Announcer {
 public:
  // What the feed knows of one partition of a table.
  struct Partition {
    Partition(const Stream& stream, std::uint32_t index) : table(stream), number(index) {}

    const Stream& table;
    const std::uint32_t number;
    // The owner of an input calls `live.expire` when nothing can reach it any more.
    LiveSet live;
    // Set where inputs have copies elsewhere, which no count can follow. They then expire through
    // `expire_before`.
    bool expires_by_time = false;
  };

  // `listener` is called before each event.
  explicit Announcer(std::function<GraphListener&()> listener) : listener_(std::move(listener)) {}

  // The reference stays good.
  Partition& partition(const Stream& table, std::uint32_t number);

  // Announces those of `rows` that are not live. They may wait for `send_inputs`.
  void announce(Partition& partition, Views columns, RowNumbers numbers, Selection rows);
  // The same for rows 0, 1, ... with consecutive numbers. If none is live, they are not copied.
  void announce(Partition& partition, Views columns, NumberRange numbers);
  // Must come before a result that cites them.
  void send_inputs();

  void expire_before(Time horizon);
  void expire_all();
  void send_expiries();
  // For a caller that knows which of its many partitions have any.
  void send_expiries(Partition& partition);

 private:
  struct Expiry {
    Partition* partition;
    NumberRange numbers;
  };

  void send(Partition& partition, NumberRanges numbers, Views columns);
  void schedule_expiries(Partition& partition, NumberRanges numbers, Views columns);

  std::function<GraphListener&()> listener_;
  std::map<PartitionId, Partition> partitions_;
  std::map<Time, Buffer<Expiry>> by_time_;

  // Rows of one partition that wait to be sent.
  Partition* waiting_in_ = nullptr;
  std::optional<Columns> waiting_;
  Buffer<std::uint64_t> waiting_numbers_;

  Buffer<std::uint32_t> rows_;
  Buffer<NumberRange> ranges_;
};

}  // namespace hw

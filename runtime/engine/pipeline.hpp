#pragma once

#include "runtime/engine/clock.hpp"
#include "runtime/engine/dataflow.hpp"
#include "runtime/engine/memory_gauge.hpp"

namespace hw {

// A running query. headwater.h says what each call means.
class Pipeline {
 public:
  Pipeline(plan::Plan plan, const Settings& settings);

  void report_to(std::shared_ptr<GraphListener> listener);

  const plan::Plan& plan() const { return plan_; }
  const Stream& stream(std::string_view name) const;
  Table& table(std::string_view name) const;
  const Dataflow& dataflow() const { return dataflow_; }

  std::uint32_t open_source(std::string_view table, std::uint32_t partition);
  const Stream& table_of(std::uint32_t source) { return find(source).table->stream(); }

  // Adds the rows that it takes to `taken`, which falls short if pulling would make room.
  void push(std::uint32_t source, Views columns, std::size_t count, const std::uint64_t* numbers,
            std::size_t& taken);
  void push_malformed(std::uint32_t source, const std::uint64_t* number, std::string message);
  void advance(std::uint32_t source, Time watermark);
  void idle(std::uint32_t source);
  void close(std::uint32_t source);
  void finish();

  // Returns the time until it should next be called, if it needs to be.
  std::optional<Duration> poll();
  void set_clock(Time now);

  const Results* pull();
  std::vector<Rejection> pull_rejections() { return context_.outbox.pull_rejections(); }
  // Borrows from the pipeline until its next call.
  void explain(std::size_t row, Trace& trace);

  // Whether a call failed part of the way through its work, which leaves the state unusable.
  bool is_broken() const { return is_working_; }

 private:
  struct Source {
    Table* table;
    Table::Partition* partition;
  };

  const Source& find(std::uint32_t source) const;
  void require_lookups_loaded(const Table& table) const;
  bool has_room();
  std::size_t chunk_length(Views columns, std::size_t first, std::size_t count) const;
  template <class Change>
  void work(Change change);

  plan::Plan plan_;
  Context context_;
  Dataflow dataflow_;
  MemoryGauge gauge_;
  Clock clock_;
  std::vector<Source> sources_;
  std::vector<ColumnView> chunk_;
  bool is_working_ = false;
  bool has_ended_ = false;
};

}  // namespace hw

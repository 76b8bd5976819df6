#pragma once

#include "runtime/executor/call_log.hpp"
#include "runtime/executor/clock.hpp"
#include "runtime/executor/memory_limit.hpp"
#include "runtime/executor/run_history.hpp"
#include "runtime/executor/shared_stats.hpp"
#include "runtime/operators/dataflow.hpp"

namespace hw::engine {

// A partition of a table, as calls name it.
struct Source {
  Call call(Call::Kind kind, std::uint64_t count = 0, Time time = 0) const {
    return {kind, table->stream().index, number, count, time};
  }
  bool is_closed() const {
    return partition != nullptr && partition->state == Table::Partition::State::closed;
  }

  Table* table;
  std::uint32_t number;
  Table::Partition* partition = nullptr;  // none until a replayed run has come to opening it
  bool is_handed_out = false;
  bool was_closed_by_caller = false;  // a replayed run may close it sooner
  bool needs_mark = false;            // it has changed since the log was last sent
};

// Keeps an executor's calls together with their rows, so that they can be made again.
class CallRecorder {
 public:
  virtual ~CallRecorder() = default;

  // Before the call is performed and counted.
  virtual void record(const Call& call, const Payload& payload) = 0;
  // After a table has been offered the rows of that call.
  virtual void note_times(const Table& table) = 0;
  // Called now and then, also while no rows come. `now` is a steady clock's.
  virtual void poll(Time now) = 0;
  // Puts all the calls so far on disk.
  virtual void sync() = 0;
};

// Runs a plan. Every change is a Call, which it logs if the run can be resumed, and then performs.
// It does not care whether a call comes from the program, a replay or another worker.
class Executor {
 public:
  Executor(plan::Plan plan, const Settings& settings);

  void report_to(std::shared_ptr<ResumableListener> listener);

  // Has ranks pass on the rows that the filter after them will drop. No result changes.
  void show_outranked_rows();

  const plan::Plan& plan() const { return plan_; }
  Context& context() { return context_; }
  Dataflow& dataflow() { return dataflow_; }
  const Dataflow& dataflow() const { return dataflow_; }
  MemoryLimit& memory() { return memory_; }
  Clock& clock() { return clock_; }
  SharedStats& shared_stats() { return shared_stats_; }

  std::deque<Source>& sources() { return sources_; }
  Source& source_for(Table& table, std::uint32_t partition);
  // Makes sources of the partitions that the tables have been loaded with.
  void adopt_partitions();
  Table& table_of(const Call& call) const;
  // Throws unless the lookup tables are complete, as they must be before a row of `table`.
  void require_lookups_loaded(const Table& table) const;

  void perform(const Call& call, Source* source = nullptr, const Payload& payload = {});
  // Runs the tables' timers. Returns the time until it should next be called, if it needs to be.
  std::optional<Duration> poll();

  void start_logging();
  void log(const Call& call, Source* source = nullptr, const Payload& payload = {});
  // Whether nothing has been done to it yet.
  bool is_fresh() const { return is_fresh_ && !log_ && !context_.is_replaying; }

  // Runs work that cannot be taken back. If that throws, the executor is broken for good.
  template <class Work>
  void change(const Work& work) {
    ++unfinished_changes_;
    work();
    --unfinished_changes_;
  }
  bool is_broken() const { return unfinished_changes_ > 0; }

  // Optional. It runs before the operators advance, with the source and rows of a push, if any.
  std::function<void(Source*, const Payload&)> before_advance;
  // Set on a worker, whose feed must follow the whole cluster. It takes a steady clock's time.
  std::function<Progress(Time)> cluster_progress;
  RunHistory history;
  std::unique_ptr<CallRecorder> recorder;  // optional

 private:
  void apply(const Call& call, Source* source, const Payload& payload);
  void advance(Source* pushed = nullptr, const Payload& rows = {});

  plan::Plan plan_;
  SharedStats shared_stats_{plan_.streams};  // outlives the feed's listener, in `context_`
  Context context_;
  Dataflow dataflow_;
  MemoryLimit memory_;
  Clock clock_;
  std::deque<Source> sources_;
  std::optional<CallLog> log_;
  std::size_t unfinished_changes_ = 0;
  bool is_fresh_ = true;
};

}  // namespace hw::engine

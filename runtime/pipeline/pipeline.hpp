#pragma once

#include "runtime/exchange/worker_exchange.hpp"
#include "runtime/operators/dataflow.hpp"
#include "runtime/pipeline/backlog.hpp"
#include "runtime/pipeline/clock.hpp"
#include "runtime/pipeline/memory_gauge.hpp"

namespace hw::engine {

// A running query. headwater.h says what each call means.
class Pipeline {
 public:
  Pipeline(std::string_view sql, plan::Plan plan, const Settings& settings);

  void report_to(std::shared_ptr<ResumableListener> listener);

  const plan::Plan& plan() const { return plan_; }
  const Stream& stream(std::string_view name) const;
  Table& table(std::string_view name) const;
  const Dataflow& dataflow() const { return dataflow_; }

  std::uint32_t open_source(std::string_view table, std::uint32_t partition);
  const Stream& table_of(std::uint32_t source) { return find(source).table->stream(); }

  // Adds the rows that it takes to `taken`, which falls short if pulling would make room.
  void push(std::uint32_t source, Views columns, std::size_t count, const std::uint64_t* numbers,
            std::size_t& taken);
  void push_malformed(std::uint32_t source, const std::uint64_t* number, std::string_view message);
  void advance(std::uint32_t source, Time watermark);
  void idle(std::uint32_t source);
  void close(std::uint32_t source);
  void finish();

  // Returns the time until it should next be called, if it needs to be.
  std::optional<Duration> poll();
  void set_clock(Time now);

  const Results* pull();
  std::vector<Rejection> pull_rejections();
  // Borrows from the pipeline until its next call.
  void explain(std::size_t row, Trace& trace);

  // Nothing while it replays an earlier run, or a join waits for results to be pulled.
  std::optional<Buffer<char>> save(std::string_view positions);
  // Returns the positions.
  std::string restore(std::string_view checkpoint);
  // Returns the last number that the source had used.
  std::uint64_t skip(std::uint32_t source);

  // For one worker of a topology. headwater_host.h says what each means.
  WorkerExchange& share();
  void disown(std::uint32_t source);
  void receive(std::size_t channel, const ExchangeMessage& message);
  void reach(std::span<const Progress> channels);

  // Whether a call failed part of the way through its work, which leaves the state unusable.
  bool is_broken() const { return is_working_; }

 private:
  struct Source {
    enum class Loss { none, unsaid, said };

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
    Loss loss = Loss::none;             // of rows in a restart, until rows come again
    Time lost_from = kNoTime;
  };

  // From a restore until the pipeline has caught up with its journal.
  struct Recovery {
    bool has_begun = false;
    std::deque<Call> script;
    Backlog backlog;
  };

  Source& find(std::uint32_t source);
  Source& find_open(std::uint32_t source);
  Source& source_for(Table& table, std::uint32_t partition);
  void require_lookups_loaded(const Table& table) const;
  bool has_room();
  void require_below_ceiling() const;
  std::size_t chunk_length(Views columns, std::size_t first, std::size_t count) const;

  // Every change is a call. `submit` takes the program's, and `perform` makes one, in its turn.
  void submit(const Call& call, Source* source, const Payload& payload = {});
  void perform(const Call& call, Source* source, const Payload& payload = {});
  void settle();
  void log(const Call& call, Source* source = nullptr);
  void start_logging();

  void read_script();
  // False while rows are still needed.
  bool catch_up();
  bool replay(const Call& call);
  void end_recovery();
  void report_losses(Source* resumed = nullptr, const Payload& rows = {});
  Source* source_of(const Call& call);
  Table& table_of(const Call& call) const;

  std::uint64_t sql_hash_;
  plan::Plan plan_;
  Context context_;
  Dataflow dataflow_;
  std::optional<WorkerExchange> worker_;
  MemoryGauge gauge_;
  Clock clock_;
  std::deque<Source> sources_;
  std::vector<ColumnView> chunk_;
  bool is_working_ = false;
  bool is_fresh_ = true;

  std::optional<CallLog> log_;
  std::optional<Recovery> recovery_;
  bool has_unsaid_losses_ = false;
};

}  // namespace hw::engine

#pragma once

#include "runtime/pipeline/staged_rows.hpp"
#include "runtime/recovery/recovery.hpp"

namespace hw::engine {

// A running query, as a program sees it: it checks the program's calls, and passes them to the
// executor. headwater.h says what each means.
class Pipeline {
 public:
  Pipeline(sql::QueryText query, plan::Plan plan, const Settings& settings);

  Executor& executor() { return executor_; }
  const plan::Plan& plan() const { return executor_.plan(); }
  const Stream& stream(std::string_view name) const;
  Table& table(std::string_view name) const;
  // With all the rows that have been pushed.
  const Dataflow& dataflow();

  std::uint32_t open_source(std::string_view table, std::uint32_t partition);
  const Table& table_of(std::uint32_t source) { return *find(source).table; }
  Source& find_open(std::uint32_t source);

  // Adds the rows that it takes to `taken`, which falls short if pulling would make room.
  void push(std::uint32_t source, const Payload& rows, std::size_t count, std::size_t& taken);
  // Takes one row, to go through with others later. If it returns false, the row must be pushed.
  bool stage(std::uint32_t source, std::span<const Value> row, const std::uint64_t* number);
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
  bool has_provenance() { return executor_.context().ancestry.is_kept(); }
  // Explains at least one of these results, which must be among those that were pulled last.
  // `into` borrows from the pipeline until the next pull or call of this.
  void explain(std::size_t first_row, std::size_t count, Explanations& into);

  // Nothing while it replays an earlier run, or an operator waits for results to be pulled.
  std::optional<Buffer<char>> save(std::string_view positions);
  // Returns the positions.
  std::string restore(std::string_view checkpoint);
  // Returns the last number that the source had used.
  std::uint64_t skip(std::uint32_t source);

  // Replays as far as the rows allow. False while there is more of an earlier run to replay.
  bool catch_up();

  // Whether a call failed part of the way through its work, which leaves the state unusable.
  bool is_broken() const { return executor_.is_broken(); }

 private:
  Source& find(std::uint32_t source);
  void flush_staged();
  void submit(const Call& call, Source* source, const Payload& payload = {});
  // Submits as many of the rows from `first` on as may go at once, and returns how many.
  std::size_t submit_rows(Source& source, const Payload& rows, std::size_t first, std::size_t end,
                          Time now);
  void wake(Source& source);

  Executor executor_;
  StagedRows staged_{executor_};
  LostRows lost_{executor_};
  std::optional<Recovery> recovery_;
  Explainer explainer_;
  std::uint32_t last_handle_ = 0;  // as rows mostly go to the source that the last went to
  Source* last_source_ = nullptr;
  std::vector<ColumnView> pushed_columns_;
  std::vector<ColumnView> explained_columns_;
};

}  // namespace hw::engine

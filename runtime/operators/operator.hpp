#pragma once

#include "runtime/checkpoint/archive.hpp"
#include "runtime/operators/context.hpp"
#include "runtime/plan/plan.hpp"

namespace hw::engine {

class Operator;

// What every operator is built from.
struct OperatorArgs {
  Context& context;
  plan::PlanNode& node;
  std::size_t index;  // of the node in the plan
  std::vector<Operator*> inputs;
};

// One node of a running plan. A call to the pipeline has two phases. First, rows are pushed from a
// table down through the operators. Then every operator advances, inputs first. So an operator has
// seen all the rows below a watermark before it sees that watermark.
class Operator {
 public:
  explicit Operator(const OperatorArgs& args);
  Operator(const Operator&) = delete;
  Operator& operator=(const Operator&) = delete;
  virtual ~Operator() = default;

  // Takes rows from the input with the index `port`. The batch has at least one row.
  virtual void push(std::size_t port, const Batch& batch) = 0;
  // Emits whatever the inputs' watermarks have made final, and then raises its own watermark.
  virtual void advance();

  // Whether it has more rows to emit, but is waiting for the caller to pull results first.
  virtual bool is_stalled() const { return false; }
  virtual bool can_save() const { return true; }
  virtual std::size_t bytes_held() const { return 0; }
  virtual std::string_view what_it_holds() const { return "its rows"; }
  // Appends a reference to every row that it holds.
  virtual void list_holds(Buffer<Ref>& /*into*/) const {}

  // While its inputs' watermarks stay below this, it gives no result and lets no row expire. The
  // default is always right, and only keeps single rows from being gathered into batches.
  virtual Time quiet_until() const { return kNoTime; }
  // Whether a row that is pushed to it may reach an output without waiting for a watermark.
  virtual bool passes_rows_on() const { return true; }

  // Notes how far its watermark is behind that of `table`. Its inputs must have done so first.
  void follow(const Operator& table);

  void save(Saver& saver);
  void load(Loader& loader);

  const Stream& stream() const { return context_.streams[node_.stream]; }
  bool is_output() const { return std::holds_alternative<plan::Output>(node_.operation); }
  std::size_t index() const { return index_; }
  std::span<const Type> types() const { return node_.types; }
  std::span<Operator* const> inputs() const { return inputs_; }
  Time watermark() const { return watermark_; }
  std::uint64_t rows_out() const { return rows_out_; }

 protected:
  virtual void save_state(Saver& /*saver*/) {}
  virtual void load_state(Loader& /*loader*/) {}
  // How far its watermark is behind that of an input.
  virtual Duration delay(std::size_t /*port*/) const { return 0; }

  // Pushes rows to the operators that read this one.
  void emit(const Batch& batch);
  // Like emit, for rows that this operator has made. Their ancestry is stored only if a reader asks
  // to hold them.
  void emit_new(const Batch& batch, RowNumbers numbers = {}, const BatchOwner* owner = nullptr);

  // Rejects the rows in `failures`, and removes them from the batch. `kept` then backs its
  // selection.
  void reject_failed(Batch& batch, Failures& failures, Buffer<std::uint32_t>& kept);
  std::vector<InputId> inputs_of(const Lineage& lineage, std::uint32_t row);
  // Applies a filter and a projection. The result is valid until the next call.
  Batch transform(plan::Transform& transform, Batch batch);

  // Adds the store for the rows that this operator makes.
  Store& add_store();
  // The rank for a helper store, whose rows are parents of those in add_store()'s.
  std::size_t lower_rank() const { return 2 * index_; }
  Time input_watermark(const plan::TimeColumn& column, std::size_t port = 0) const {
    return shifted(inputs_[port]->watermark(), -column.lag);
  }
  // The tick at which input_watermark reached `time`, which it has.
  Tick tick_reaching(Time time, const plan::TimeColumn& column, std::size_t port = 0) const {
    const std::optional<Duration>& behind = inputs_[port]->behind_table_;
    return behind ? context_.ticks.reaching(time + column.lag + *behind) : context_.ticks.first();
  }

  Context& context_;
  plan::PlanNode& node_;
  const std::size_t index_;
  Time watermark_ = kNoTime;
  std::uint64_t rows_out_ = 0;

 private:
  struct Reader {
    Operator* reader;
    std::size_t port;
  };

  std::string cells_of(const Lineage& lineage, std::uint32_t row);

  std::vector<Operator*> inputs_;
  std::vector<Reader> readers_;
  std::optional<Duration> behind_table_;  // absent if the table does not lead here
  std::vector<ColumnView> transformed_;
  Buffer<std::uint32_t> filtered_;
  Failures failures_;
};

// Makes the operator for a kind of plan node, or shape of window. The operator's own file defines
// its specialization, so a kind that has none fails to link.
template <class Operation>
std::unique_ptr<Operator> make_operator(const OperatorArgs& args);

}  // namespace hw::engine

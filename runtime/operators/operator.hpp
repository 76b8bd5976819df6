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

  void save(Saver& saver);
  void load(Loader& loader);

  const Stream& stream() const { return context_.streams[node_.stream]; }
  std::span<const Type> types() const { return node_.types; }
  std::span<Operator* const> inputs() const { return inputs_; }
  Time watermark() const { return watermark_; }
  std::uint64_t rows_out() const { return rows_out_; }

 protected:
  virtual void save_state(Saver& /*saver*/) {}
  virtual void load_state(Loader& /*loader*/) {}

  // Pushes rows to the operators that read this one.
  void emit(const Batch& batch);
  // Like emit, for rows that this operator has made. Their ancestry is stored only if a reader asks
  // to hold them.
  void emit_new(const Batch& batch, const std::uint64_t* numbers = nullptr,
                std::uint64_t first_number = 0);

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

  std::vector<Operator*> inputs_;
  std::vector<Reader> readers_;
  std::vector<ColumnView> transformed_;
  Buffer<std::uint32_t> filtered_;
  Failures failures_;
};

// Makes the operator for a kind of plan node. The operator's own file defines its specialization,
// so a kind that has none fails to link.
template <class Operation>
std::unique_ptr<Operator> make_operator(const OperatorArgs& args);

std::unique_ptr<Operator> make_output(const OperatorArgs& args);
std::unique_ptr<Operator> make_grid_window(const OperatorArgs& args);

inline std::vector<Type> types_at(std::span<const Type> types,
                                  std::span<const std::size_t> indices) {
  std::vector<Type> picked;
  pick(types, indices, picked);
  return picked;
}

}  // namespace hw::engine

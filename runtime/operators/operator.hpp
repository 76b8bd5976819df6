#pragma once

#include "runtime/checkpoint/archive.hpp"
#include "runtime/operators/context.hpp"
#include "runtime/plan/plan.hpp"

namespace hw::engine {

class Operator;

// What every operator is built from.
struct OperatorArgs {
  Context& context;
  plan::Node& node;
  std::size_t index;  // of the node in the plan
  std::vector<Operator*> inputs;
};

// One node of a running plan. Rows are pushed from the tables down; then each operator advances,
// inputs first, and so sees all the rows below a watermark before the watermark.
class Operator {
 public:
  explicit Operator(const OperatorArgs& args);
  Operator(const Operator&) = delete;
  Operator& operator=(const Operator&) = delete;
  virtual ~Operator() = default;

  // `port` is the input's place among this operator's. The batch has at least one row.
  virtual void push(std::size_t port, const Batch& batch) = 0;
  // Acts on the inputs' watermarks, and moves its own once the rows below it are emitted.
  virtual void advance();

  // Whether it has rows to give, but waits for results to be pulled.
  virtual bool is_stalled() const { return false; }
  virtual bool can_save() const { return true; }
  virtual std::size_t bytes_held() const { return 0; }
  virtual std::string_view what_it_holds() const { return "its rows"; }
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

  // Hands rows to the operators that read this one.
  void emit(const Batch& batch);
  // The same for rows that begin here, and are stored if one of them wants to hold them.
  void emit_new(const Batch& batch, const std::uint64_t* numbers = nullptr,
                std::uint64_t first_number = 0);

  // Rejects the rows that failed, and takes them out of the batch, whose rows are then in `kept`.
  void reject_failed(Batch& batch, Failures& failures, Buffer<std::uint32_t>& kept);
  std::vector<InputId> inputs_of(const Lineage& lineage, std::uint32_t row);
  // The result is good until the next call.
  Batch transform(plan::Transform& transform, Batch batch);

  // Where the rows that this operator makes are stored.
  Store& add_store();
  // For a store that is only a parent of that one's rows.
  std::size_t lower_rank() const { return 2 * index_; }
  Time input_watermark(const plan::TimeColumn& column, std::size_t port = 0) const {
    return shifted(inputs_[port]->watermark(), -column.lag);
  }

  Context& context_;
  plan::Node& node_;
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

std::unique_ptr<Operator> make_select(const OperatorArgs& args);
std::unique_ptr<Operator> make_union(const OperatorArgs& args);
std::unique_ptr<Operator> make_output(const OperatorArgs& args);
std::unique_ptr<Operator> make_grid_window(const OperatorArgs& args);
std::unique_ptr<Operator> make_session_window(const OperatorArgs& args);
std::unique_ptr<Operator> make_lag(const OperatorArgs& args);
std::unique_ptr<Operator> make_join(const OperatorArgs& args);

inline std::vector<Type> types_at(std::span<const Type> types,
                                  std::span<const std::size_t> places) {
  std::vector<Type> picked;
  pick(types, places, picked);
  return picked;
}

}  // namespace hw::engine

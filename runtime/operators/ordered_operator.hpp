#pragma once

#include "runtime/operators/operator.hpp"
#include "runtime/operators/ordered_input.hpp"
#include "runtime/operators/passed_lineage.hpp"
#include "runtime/state/keyed_timers.hpp"

namespace hw::engine {

// The base of operators that need their rows in order of time. Rows wait here until the watermark
// has put them in order, and then go to `process`.
class OrderedOperator : public Operator {
 public:
  OrderedOperator(const OperatorArgs& args, const plan::Ordering& order);

  void push(std::size_t, const Batch& batch) final { input_.add(batch, context_); }
  void advance() final;
  bool is_stalled() const final { return is_paused_; }

  std::size_t bytes_held() const override { return input_.rows.bytes_held(); }
  void list_holds(Buffer<Ref>& into) const override { input_.rows.list_holds(into); }

 protected:
  // Takes rows of `waiting()`, and their holds. There are more than kBatchRows only if the ordering
  // waits for ties, and then the rows of one time always come together.
  virtual void process(Selection rows) = 0;
  // No row before `frontier` is still to come. At kEndOfTime it must let everything go.
  virtual void expire(Time /*frontier*/) {}

  void save_state(Saver& saver) override { input_.rows.save(saver); }
  void load_state(Loader& loader) override { input_.rows.load(loader); }

  const HeldRows& waiting() const { return input_.rows; }
  std::span<const Type> input_types() const { return inputs()[0]->types(); }
  KeyedTimers new_keys() const { return {input_types(), order_.keys}; }
  // Whether the rows at `place` and before it are equal in time and in all that breaks ties.
  bool is_peer_of_previous(Selection rows, std::size_t place) const;
  Tick tick_of(std::uint32_t row) const;

  // Takes a row's hold over, to keep the row for later ones. Gives kNoRef with provenance off.
  Ref retain(std::uint32_t row);
  // Releases it when `process` returns.
  void retire(std::uint32_t row) {
    if (context_.ancestry.is_kept()) retired_.push_back(input_.ref_of(row));
  }

  // A batch of up to kBatchRows waiting rows, with `more` columns after their own.
  Batch gather(Selection rows, Views more, Lineage& lineage);
  // Emits rows whose ancestry stays as it is, and retires them.
  void pass_on(Selection rows, Views more = {});

  const plan::Ordering& order_;
  Buffer<Ref> retired_;
  // Set by an operator that gives each row more parents, and the row itself as the last.
  const Store* widened_rows_ = nullptr;

 private:
  Duration delay(std::size_t) const final { return order_.time.lag + order_.lead; }
  bool take(Time limit);
  void release_retired();

  OrderedInput input_;
  std::vector<const Store*> earlier_windows_;  // their widened rows, nearest first
  bool is_paused_ = false;

  Buffer<std::uint32_t> rows_;
  Columns gathered_;
  std::vector<ColumnView> views_;
  Buffer<Time> times_;
  Buffer<Tick> ticks_;
  PassedLineage passed_;
};

// Calls visit(first, count) for parts of a list, none longer than a batch.
template <class Visit>
void for_each_batch(std::size_t size, Visit visit) {
  for (std::size_t first = 0; first < size; first += kBatchRows) {
    visit(first, std::min(kBatchRows, size - first));
  }
}

}  // namespace hw::engine

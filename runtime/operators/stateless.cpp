#include "runtime/operators/operator.hpp"

namespace hw::engine {
namespace {

class Select final : public Operator {
 public:
  using Operator::Operator;

  void push(std::size_t, const Batch& batch) override {
    emit(transform(std::get<plan::Select>(node_.operation).transform, batch));
  }
  Time quiet_until() const override { return kEndOfTime; }
};

class Output final : public Operator {
 public:
  using Operator::Operator;

  void push(std::size_t, const Batch& all) override {
    if (context_.drops_results) return;
    Batch batch = all;
    if (context_.reporter && context_.reporter->has_void_inputs()) reject_void(batch);
    if (batch.rows.empty()) return;
    std::uint64_t& count = context_.results[stream().index];
    refs_.clear();
    batch.lineage->hold(batch.rows, refs_);
    if (context_.reporter) context_.reporter->add_results(stream(), batch, count + 1, refs_);
    if (context_.settings.keep_results || context_.pull_limit != 0) {
      context_.outbox.add(stream(), batch, count + 1, refs_);
    }
    context_.ancestry.release(refs_);
    count += batch.rows.size();
    rows_out_ = count;
    context_.count_made(batch.rows.size());
  }
  Time quiet_until() const override { return kEndOfTime; }

 private:
  void reject_void(Batch& batch) {
    Failures failures;
    for (const std::uint32_t row : batch.rows) {
      if (!context_.reporter->any_is_void(inputs_of(*batch.lineage, row))) continue;
      failures.push_back({row, "it rests on a row that was replaced by one lost in a restart"});
    }
    reject_failed(batch, failures, kept_);
  }

  Buffer<Ref> refs_;
  Buffer<std::uint32_t> kept_;
};

}  // namespace

template <>
std::unique_ptr<Operator> make_operator<plan::Select>(const OperatorArgs& args) {
  return std::make_unique<Select>(args);
}

template <>
std::unique_ptr<Operator> make_operator<plan::Output>(const OperatorArgs& args) {
  return std::make_unique<Output>(args);
}

}  // namespace hw::engine

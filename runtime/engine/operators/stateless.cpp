#include "runtime/engine/operators/operator.hpp"

namespace hw {
namespace {

class Select final : public Operator {
 public:
  using Operator::Operator;

  void push(std::size_t, const Batch& batch) override {
    emit(transform(std::get<plan::Select>(node_.operation).transform, batch));
  }
};

class Union final : public Operator {
 public:
  using Operator::Operator;

  void push(std::size_t, const Batch& batch) override { emit(batch); }
};

class Output final : public Operator {
 public:
  using Operator::Operator;

  void push(std::size_t, const Batch& batch) override {
    const std::uint64_t first_number = rows_out_ + 1;
    rows_out_ += batch.rows.size();
    refs_.clear();
    batch.lineage->hold(batch.rows, refs_);
    if (context_.reporter) context_.reporter->report_results(stream(), batch, first_number, refs_);
    if (context_.settings.keep_results) context_.outbox.add(stream(), batch, first_number, refs_);
    context_.ancestry.release(refs_);
  }

 private:
  Buffer<Ref> refs_;
};

}  // namespace

std::unique_ptr<Operator> make_select(const Operator::Site& site) {
  return std::make_unique<Select>(site);
}

std::unique_ptr<Operator> make_union(const Operator::Site& site) {
  return std::make_unique<Union>(site);
}

std::unique_ptr<Operator> make_output(const Operator::Site& site) {
  return std::make_unique<Output>(site);
}

}  // namespace hw

#include "runtime/operators/ordered_operator.hpp"

namespace hw::engine {
namespace {

class Sort final : public OrderedOperator {
 public:
  using OrderedOperator::OrderedOperator;

  std::string_view what_it_holds() const override { return "rows that wait to be put in order"; }

 private:
  void process(Selection rows) override { pass_on(rows); }
};

}  // namespace

template <>
std::unique_ptr<Operator> make_operator<plan::Sort>(const OperatorArgs& args) {
  return std::make_unique<Sort>(args, std::get<plan::Sort>(args.node.operation).order);
}

}  // namespace hw::engine

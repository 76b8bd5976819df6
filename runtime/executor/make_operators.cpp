#include "runtime/executor/make_operators.hpp"

namespace hw::engine {
namespace {

struct OperatorFactory {
  std::unique_ptr<Operator> operator()(const plan::Window& window) const {
    return std::visit(*this, window.shape);
  }

  template <class Operation>
  std::unique_ptr<Operator> operator()(const Operation& /*unused*/) const {
    return make_operator<Operation>(args);
  }

  const OperatorArgs& args;
};

}  // namespace

std::vector<std::unique_ptr<Operator>> make_operators(plan::Plan& plan, Context& context) {
  std::vector<std::unique_ptr<Operator>> operators;
  for (plan::PlanNode& node : plan.nodes) {
    OperatorArgs args{context, node, operators.size(), {}};
    for (const std::size_t input : node.inputs) args.inputs.push_back(operators[input].get());
    operators.push_back(std::visit(OperatorFactory{args}, node.operation));
  }
  return operators;
}

}  // namespace hw::engine

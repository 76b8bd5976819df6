#include "runtime/pipeline/make_operators.hpp"

#include "runtime/exchange/exchange.hpp"
#include "runtime/operators/table.hpp"

namespace hw::engine {
namespace {

// Has an overload for each kind of plan node. A new kind does not build until it has an operator.
struct OperatorFactory {
  using Made = std::unique_ptr<Operator>;

  Made operator()(const plan::Table&) const { return std::make_unique<Table>(args); }
  Made operator()(const plan::Window& window) const { return std::visit(*this, window.shape); }
  Made operator()(const WindowGrid&) const { return make_grid_window(args); }
  Made operator()(const plan::Output&) const { return make_output(args); }
  Made operator()(const plan::Exchange&) const { return std::make_unique<Exchange>(args); }

  template <class Operation>
  Made operator()(const Operation&) const {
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

#include "bindings/cli/run/run.hpp"
#include "bindings/cli/base/heap.hpp"
#include "bindings/cli/commands/commands.hpp"

namespace hw::cli {

int run(const RunArguments& arguments) {
  check_usage(arguments);
  if (arguments.memory_limit == 0) tune_heap();
  Run alone(arguments, read_query(arguments.query, arguments.dialect));
  alone.open_outputs();
  bool finished = false;
  alone.attempt([&] { finished = alone.begin().run(); });
  return alone.end(finished);
}

}  // namespace hw::cli

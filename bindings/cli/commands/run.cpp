#include "bindings/cli/run/run.hpp"
#include "bindings/cli/base/heap.hpp"
#include "bindings/cli/commands/commands.hpp"
#include "bindings/cli/run/change.hpp"

namespace hw::cli {

int run(const RunArguments& arguments) {
  check_usage(arguments);
  if (arguments.memory_limit == 0) tune_heap();
  const Query query = read_query(arguments.query, arguments.dialect);
  if (arguments.restart.changed) change_query(arguments, query);
  Run alone(arguments, query);
  alone.open_outputs();
  bool finished = false;
  alone.attempt([&] { finished = alone.begin().run(); });
  return alone.end(finished);
}

}  // namespace hw::cli

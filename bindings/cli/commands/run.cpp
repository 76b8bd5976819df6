#include "bindings/cli/run/run.hpp"
#include "bindings/cli/base/heap.hpp"
#include "bindings/cli/commands/commands.hpp"
#include "bindings/cli/run/change.hpp"

namespace hw::cli {

int run(const RunArguments& arguments) {
  check_usage(arguments);
  if (arguments.memory_limit == 0) tune_heap();
  const Query query = read_query(arguments.query, arguments.dialect);
  const auto metrics = MetricsServer::start(arguments.metrics);
  const std::string& journal = arguments.outlets.journal.directory;
  auto stored = arguments.restart.resume ? read_checkpoint(journal) : std::nullopt;
  auto change = stored && arguments.restart.changed ? prepare_change(arguments, query, *stored)
                                                    : std::nullopt;
  Run alone(arguments, query, {},
            change ? change->checkpoint.bytes() : std::optional<std::string_view>(stored));
  stored.reset();
  alone.report_to(metrics.get());
  alone.open_outputs();
  // Only now, so that an input or an output that is refused leaves the old run as it was.
  if (change) commit_change(journal, *change);
  change.reset();
  bool finished = false;
  alone.attempt([&] { finished = alone.begin().run(); });
  return alone.end(finished);
}

}  // namespace hw::cli

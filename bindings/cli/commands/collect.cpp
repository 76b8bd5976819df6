#include <fmt/core.h>

#include <optional>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/commands/commands.hpp"
#include "bindings/connectors/base/console.hpp"
#include "bindings/connectors/base/interrupt.hpp"
#include "bindings/flink/collector/collector.hpp"
#include "bindings/flink/collector/listen.hpp"

namespace hw::cli {

int collect(const CollectArguments& arguments) {
  catch_interrupts();
  std::optional<flink::Collector> collector;
  const auto start = [&](const std::string& endpoint) {
    collector.emplace(arguments.outlets.journal.directory,
                      [&](headwater::Feed& feed) { attach_outlets(feed, arguments.outlets); });
    say(fmt::format("collecting at {}", endpoint));
  };
  flink::listen(arguments.endpoint, server_settings(arguments.outlets.server),
                {.bound = start,
                 .answer = [&](std::string_view report) { return collector->take(report); },
                 .tick = [&] { collector->tick(); }});
  collector->stop();
  return 0;
}

}  // namespace hw::cli

#include <fmt/core.h>

#include <headwater/feed.hpp>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/commands/commands.hpp"
#include "bindings/connectors/base/interrupt.hpp"

namespace hw::cli {

int serve(const ServeArguments& arguments) {
  catch_interrupts();
  headwater::Feed feed;
  feed.replay(arguments.directory);
  const auto bound = feed.serve(arguments.endpoint, server_options(arguments.server));
  say(fmt::format("serving {} at {} until Ctrl-C", arguments.directory, bound));
  while (interrupted() == 0) {
    wait_for({}, std::chrono::seconds(1));
    feed.drain(headwater::Duration(0));  // throws if the server has failed
  }
  return 0;
}

}  // namespace hw::cli

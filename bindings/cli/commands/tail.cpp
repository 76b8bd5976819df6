#include <fmt/core.h>

#include <headwater/feed.hpp>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/commands/commands.hpp"
#include "bindings/connectors/base/interrupt.hpp"
#include "bindings/connectors/bus/address.hpp"

namespace hw::cli {
namespace {

// Prints events through `end`, flushing whenever it has to wait.
void follow(headwater::Reader& reader, std::string_view address, Printer& printer, Output& output) {
  headwater::Events events = reader.next(std::chrono::seconds(2));
  if (events.empty()) say(fmt::format("waiting for a feed at {}", address));
  for (;; events = reader.next(headwater::Duration(0))) {
    if (events.empty()) {
      output.flush();
      events = reader.next();
    }
    for (const headwater::Event event : events) {
      printer.event(*event);
      if (event.kind() == HEADWATER_EVENT_END) return;
    }
  }
}

}  // namespace

int tail(const TailArguments& arguments) {
  if (is_bus_url(arguments.address)) return tail_bus(arguments);
  catch_interrupts();
  auto reader =
      headwater::Reader::open(arguments.address, subscriber_options(arguments.subscriber));
  const CancelOnInterrupt watcher([&] { reader.cancel(); });
  Output output;
  try {
    follow(reader, arguments.address, *make_printer(output, arguments.printing), output);
  } catch (const headwater::Error&) {
    output.flush();
    throw;
  }
  output.flush();
  return 0;
}

}  // namespace hw::cli

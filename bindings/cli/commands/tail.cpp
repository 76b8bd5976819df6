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
  headwater_event_kind last = printer.print_events(reader, std::chrono::seconds(2));
  if (last == 0) say(fmt::format("waiting for a feed at {}", address));
  while (last != HEADWATER_EVENT_END) {
    if (last == 0) output.flush();
    last = printer.print_events(reader, last == 0 ? headwater::kForever : headwater::Duration(0));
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
  Printer printer(output, arguments.printing);
  try {
    follow(reader, arguments.address, printer, output);
  } catch (const headwater::Error&) {
    output.flush();
    throw;
  }
  output.flush();
  return 0;
}

}  // namespace hw::cli

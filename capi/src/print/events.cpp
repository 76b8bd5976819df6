// Printing the events of a reader.

#include "capi/src/print/printer.hpp"
#include "capi/src/rows.hpp"

using namespace hw;
using namespace hw::capi;

namespace {

void print_event(headwater_printer& self, const headwater_event& event) {
  print::EventPrinter& to = *self.events;
  const std::string_view run = bytes_of(event.run, "run");
  const headwater_row* row = event.rows;
  const print::EventPrinter::Inputs inputs{event.row_count, [&] {
                                             self.printer->recheck_streams();
                                             return self.rows.read(*row++);
                                           }};
  switch (event.kind) {
    case HEADWATER_EVENT_STREAM:
      return to.stream(stream_of(*event.stream), run);
    case HEADWATER_EVENT_INPUTS:
      return to.inputs(inputs);
    case HEADWATER_EVENT_RESULT:
      self.printer->recheck_streams();
      self.cursor.open(self.rows.read(*event.explanation));
      self.cursor.next();
      return to.result(self.cursor);
    case HEADWATER_EVENT_EXPIRED:
      return to.expired(inputs);
    case HEADWATER_EVENT_WATERMARK:
      return to.watermark(event.time);
    case HEADWATER_EVENT_REJECTED:
      return to.rejected(stream_of(*event.stream), static_cast<Reason>(event.reason), event.count);
    case HEADWATER_EVENT_SNAPSHOT:
      return to.snapshot(inputs, run);
    case HEADWATER_EVENT_END:
      return to.end(run);
    case HEADWATER_EVENT_GAP:
      return to.gap(bytes_of(event.message, "message"), event.count);
    case HEADWATER_EVENT_MISSING:
      return to.missing(stream_of(*event.stream), event.partition, event.time, event.end_time);
    case HEADWATER_EVENT_PREDECESSOR:
      return to.predecessor(run, bytes_of(event.predecessor, "predecessor"));
  }
}

}  // namespace

headwater_error* headwater_print_events(headwater_printer* printer, headwater_reader* reader,
                                        int64_t timeout, headwater_event_kind* last) {
  const headwater_event* events = nullptr;
  std::size_t count = 0;
  headwater_error* error = guard([&] {
    out(last, "last");
    if (required(printer, "printer").events) return;
    fail(Code::invalid_argument, "a feed cannot be printed as CSV");
  });
  if (error == nullptr) error = headwater_reader_next(reader, timeout, &events, &count);
  if (error != nullptr) return error;
  return guard_printing(printer, [&](headwater_printer& self) {
    for (const headwater_event& event : std::span(events, count)) {
      print_event(self, event);
      *last = event.kind;
      if (event.kind == HEADWATER_EVENT_END) return;
    }
  });
}

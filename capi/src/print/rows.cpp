// Printing the rows and explanations that the caller gives as C structs.

#include "capi/src/rows.hpp"
#include "capi/src/print/printer.hpp"
#include "runtime/base/overloaded.hpp"

using namespace hw;
using namespace hw::capi;

headwater_error* headwater_print_header(headwater_printer* printer, const headwater_stream* view,
                                        uint8_t is_explained) {
  return guard_printing(printer, [&](headwater_printer& self) {
    self.begin(stream_of(required(view, "view")), is_explained != 0);
  });
}

headwater_error* headwater_print_row(headwater_printer* printer, const headwater_row* row) {
  return guard_printing(printer, [&](headwater_printer& self) {
    const RowView cells = self.rows.read(required(row, "row"));
    self.begin(*cells.stream, false);
    self.printer->row(cells);
  });
}

headwater_error* headwater_print_results(headwater_printer* printer,
                                         const headwater_results* results) {
  return guard_printing(printer, [&](headwater_printer& self) {
    const Stream view = stream_of(required(required(results, "results").view, "results.view"));
    const headwater_batch& batch = results->batch;
    const std::span numbers = array_of(batch.numbers, batch.row_count, "batch.numbers");
    const std::span times = array_of(results->times, batch.row_count, "results.times");
    std::vector<ColumnView> columns;
    read_batch(batch, view, columns);
    self.begin(view, false);
    for (std::size_t row = 0; row < batch.row_count; ++row) {
      self.printer->row({&view, 0, numbers[row], times[row], columns.data(), row});
      self.out.flush_if_large();
    }
  });
}

headwater_error* headwater_print_explanation(headwater_printer* printer,
                                             const headwater_explanation* explanation) {
  return guard_printing(printer, [&](headwater_printer& self) {
    self.print(self.rows.read(required(explanation, "explanation")));
  });
}

headwater_error* headwater_print_difference(headwater_printer* printer, uint8_t is_added,
                                            const headwater_explanation* explanation) {
  return guard_printing(printer, [&](headwater_printer& self) {
    self.cursor.open(self.rows.read(required(explanation, "explanation")));
    self.cursor.next();
    const std::string_view change = is_added != 0 ? "added" : "removed";
    self.print_answer(Overloaded{[&](print::TextPrinter& text) {
                                   self.out.add(fmt::format("{}  ", change));
                                   text.explanation(self.cursor);
                                 },
                                 [&](print::JsonPrinter& json) {
                                   self.out.add(fmt::format(R"({{"change":"{}",)", change));
                                   json.members(self.cursor);
                                   self.out.add("}\n");
                                 }});
  });
}

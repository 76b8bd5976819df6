#include "capi/src/print/printer.hpp"

#include "capi/src/options.hpp"
#include "runtime/print/csv_printer.hpp"

using namespace hw;
using namespace hw::capi;

headwater_printer::headwater_printer(Callbacks<headwater_sink> callbacks, const Options& options)
    : sink(std::move(callbacks)), out([this](std::string_view piece) {
        if (sink->write(sink->context, to_c(piece)) != 0) return;
        fail(Code::cancelled, "the printer's sink did not take the text");
      }) {
  required(sink->write, "sink.write");
  options.allow_only({"format", "all", "deciding"});
  shows_deciding = options.flag("deciding", false);
  const std::string format = options.text("format", "text");
  const bool shows_all = options.flag("all", false);
  const auto use_with_events = [&](auto made) {
    events = print::events_of(*made);
    printer = std::move(made);
  };
  if (format == "text") {
    use_with_events(std::make_unique<print::TextPrinter>(out, shows_all));
  } else if (format == "jsonl") {
    use_with_events(std::make_unique<print::JsonPrinter>(out));
  } else if (format == "csv") {
    printer = std::make_unique<print::CsvPrinter>(out);
  } else {
    fail(Code::invalid_option, "option format is '{}', but must be text, jsonl or csv", format);
  }
}

void headwater_printer::print(const Explanations& explanations, InputLookup* lookup) {
  begin(*explanations.view, true);
  for (cursor.open(explanations, lookup); cursor.next(); out.flush_if_large()) {
    printer->explanation(cursor);
  }
}

headwater_error* hw::capi::guard_printing(
    headwater_printer* printer, const std::function<void(headwater_printer&)>& body) noexcept {
  headwater_error* const error = guard([&] { body(required(printer, "printer")); });
  if (printer == nullptr) return error;
  headwater_error* const sink_error = guard([&] { printer->out.flush(); });
  if (error == nullptr) return sink_error;
  headwater_error_free(sink_error);
  return error;
}

headwater_error* headwater_printer_new(const headwater_options* options, const headwater_sink* sink,
                                       headwater_printer** printer) {
  if (printer != nullptr) *printer = nullptr;
  return guard([&] {
    Callbacks callbacks(sink, "sink");
    auto& made = out(printer, "printer");
    made = new headwater_printer(std::move(callbacks), settings_of(options));
  });
}

void headwater_printer_free(headwater_printer* printer) { delete printer; }

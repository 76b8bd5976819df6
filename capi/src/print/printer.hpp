#pragma once

#include <headwater.h>

#include <functional>
#include <memory>

#include "capi/src/callback.hpp"
#include "capi/src/print/row_reader.hpp"
#include "runtime/base/options.hpp"
#include "runtime/print/event_printer.hpp"
#include "runtime/print/json_printer.hpp"
#include "runtime/print/text_printer.hpp"

struct headwater_printer {
  headwater_printer(hw::capi::Callbacks<headwater_sink> callbacks, const hw::Options& options);

  // Must come before a call's rows of `view`.
  void begin(const hw::Stream& view, bool is_explained) const {
    printer->recheck_streams();
    printer->header(view, is_explained);
  }
  void print(const hw::Explanations& explanations, hw::InputLookup* lookup = nullptr);
  // Only the result that the cursor is at.
  void print(const hw::ExplanationCursor& why) const {
    begin(*why.result().stream, true);
    printer->explanation(why);
  }

  // Calls `print` with the printer for text or for JSON. CSV has no form for answers.
  template <class Print>
  void print_answer(Print print) {
    printer->recheck_streams();
    if (auto* text = dynamic_cast<hw::print::TextPrinter*>(printer.get())) return print(*text);
    if (auto* json = dynamic_cast<hw::print::JsonPrinter*>(printer.get())) return print(*json);
    hw::fail(hw::Code::invalid_argument,
             "this cannot be printed as CSV; use the format text or jsonl");
  }

  hw::capi::Callbacks<headwater_sink> sink;
  hw::print::OutputBuffer out;
  std::unique_ptr<hw::print::Printer> printer;
  std::unique_ptr<hw::print::EventPrinter> events;  // CSV has none
  hw::ExplanationCursor cursor;
  hw::capi::RowReader rows;
  bool shows_deciding = false;
};

namespace hw::capi {

// Runs the body of a C function that prints, and gives the sink all its text, even if it fails.
headwater_error* guard_printing(headwater_printer* printer,
                                const std::function<void(headwater_printer&)>& body) noexcept;

}  // namespace hw::capi

// Writing rows, explanations and events as the `headwater` command does.

#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "headwater/base.hpp"
#include "headwater/feed.hpp"
#include "headwater/journal.hpp"
#include "headwater/options.hpp"
#include "headwater/pipeline.hpp"
#include "headwater/rows.hpp"

namespace headwater {

class Printer {
 public:
  // Takes the next piece of text. What it throws comes out of the call that was printing.
  using Sink = std::function<void(std::string_view piece)>;

  explicit Printer(Sink sink, const Options& options = {})
      : context_(std::make_unique<Context>(Context{std::move(sink), nullptr})) {
    const headwater_sink callbacks{sizeof callbacks,
                                   reinterpret_cast<std::uintptr_t>(context_.get()),
                                   &Context::write, nullptr};
    headwater_printer* made = nullptr;
    check(headwater_printer_new(options.get(), &callbacks, &made));
    handle_.reset(made);
  }

  // Prints CSV's header now, rather than with the first result.
  void print_header(Stream view, bool is_explained) {
    finish(headwater_print_header(get(), &*view, is_explained ? 1 : 0));
  }
  void print(Row row) { finish(headwater_print_row(get(), &*row)); }
  void print(Results results) { finish(headwater_print_results(get(), &*results)); }
  void print(ExplanationView why) { finish(headwater_print_explanation(get(), &*why)); }
  void print(const Findings& findings, std::size_t index) {
    finish(headwater_print_finding(get(), findings.get(), index));
  }
  void print(const Findings& findings) {
    for (std::size_t index = 0; index < findings.size(); ++index) print(findings, index);
  }
  void print(const Summary& summary) { finish(headwater_print_summary(get(), &*summary)); }
  void print(const Difference& difference) {
    finish(
        headwater_print_difference(get(), difference.is_added ? 1 : 0, &*difference.explanation));
  }

  // Each prints what the object's `why` would give, at much less cost.
  void print_why(Pipeline& pipeline, std::size_t first_row, std::size_t count) {
    finish(headwater_print_pipeline_why(get(), pipeline.get(), first_row, count));
  }
  void print_why(Journal& journal, std::string_view result) {
    finish(headwater_print_journal_why(get(), journal.get(), text(result)));
  }
  void print_why(Cursor& cursor) { finish(headwater_print_cursor_why(get(), cursor.get())); }

  // Prints the reader's next events. Returns the kind of the last, or 0 after a timeout.
  headwater_event_kind print_events(Reader& reader, Duration timeout = kForever) {
    headwater_event_kind last = 0;
    finish(headwater_print_events(get(), reader.get(), timeout.count(), &last));
    return last;
  }

  headwater_printer* get() const { return handle_.get(); }

 private:
  struct Context {
    Sink sink;
    std::exception_ptr thrown;

    static std::uint8_t write(std::uintptr_t context, headwater_text piece) noexcept {
      Context& self = *reinterpret_cast<Context*>(context);
      try {
        self.sink(view(piece));
        return 1;
      } catch (...) {
        self.thrown = std::current_exception();
        return 0;
      }
    }
  };

  void finish(headwater_error* error) {
    if (!context_->thrown) return check(error);
    headwater_error_free(error);
    std::rethrow_exception(std::exchange(context_->thrown, nullptr));
  }

  std::unique_ptr<Context> context_;
  detail::Owned<headwater_printer, headwater_printer_free> handle_;
};

// Whatever a Printer with these options can print, as it writes it, line ends too.
template <class Printable>
std::string to_text(const Printable& printable, const Options& options = {}) {
  std::string all;
  Printer([&](std::string_view piece) { all += piece; }, options).print(printable);
  return all;
}

// An explanation as one JSON object, without a line end.
inline std::string to_json(ExplanationView why) {
  std::string json = to_text(why, Options().set("format", "jsonl"));
  json.pop_back();
  return json;
}

}  // namespace headwater

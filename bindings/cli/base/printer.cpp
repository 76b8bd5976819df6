#include "bindings/cli/base/printer.hpp"

#include "bindings/connectors/base/failure.hpp"

namespace hw::cli {
namespace {

headwater::Options library_options(const PrintOptions& options) {
  const char* format = options.format == Format::text    ? "text"
                       : options.format == Format::jsonl ? "jsonl"
                                                         : "csv";
  headwater::Options made;
  made.set("format", format).set("all", options.all).set("deciding", true);
  return made;
}

}  // namespace

Printer::Printer(Output& output, const PrintOptions& options)
    : headwater::Printer([&output](std::string_view piece) { output.add(piece); },
                         library_options(options)),
      format_(options.format) {}

void Printer::expect(headwater::Stream view, bool is_explained) {
  if (format_ != Format::csv || view_ == view.name()) return;
  if (view_) {
    refuse("--format csv holds one view, but there are {} and {}; choose one with --view", *view_,
           view.name());
  }
  view_ = view.name();
  print_header(view, is_explained);
}

}  // namespace hw::cli

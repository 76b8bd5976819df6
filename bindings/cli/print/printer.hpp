#pragma once

#include <headwater.h>

#include <cstdint>
#include <memory>

#include "bindings/cli/base/output.hpp"

namespace hw::cli {

enum class Format : std::uint8_t { text, jsonl, csv };

struct PrintOptions {
  Format format = Format::text;
  bool all = false;  // text is not shortened
};

// Writes results and events to an Output, which its owner flushes.
class Printer {
 public:
  virtual ~Printer() = default;

  // Announces a view whose results will follow, for formats with a header. It may be left out.
  virtual void expect(const headwater_stream& /*view*/, bool /*explained*/) {}
  // A row without its ancestors.
  virtual void row(const headwater_row& row) = 0;
  virtual void explanation(const headwater_explanation& explanation) = 0;
  virtual void event(const headwater_event& event) = 0;
};

std::unique_ptr<Printer> text_printer(Output& output, bool all);
std::unique_ptr<Printer> jsonl_printer(Output& output);
// Takes the results of one view, and no events.
std::unique_ptr<Printer> csv_printer(Output& output);

inline std::unique_ptr<Printer> make_printer(Output& output, const PrintOptions& options) {
  if (options.format == Format::text) return text_printer(output, options.all);
  return options.format == Format::jsonl ? jsonl_printer(output) : csv_printer(output);
}

}  // namespace hw::cli

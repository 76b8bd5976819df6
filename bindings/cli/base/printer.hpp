#pragma once

#include <cstdint>
#include <headwater/printer.hpp>
#include <optional>
#include <string>

#include "bindings/cli/base/output.hpp"

namespace hw::cli {

enum class Format : std::uint8_t { text, jsonl, csv };

struct PrintOptions {
  Format format = Format::text;
  bool all = false;  // text is not shortened
};

// The library's printer, writing to an Output that its owner flushes.
class Printer : public headwater::Printer {
 public:
  Printer(Output& output, const PrintOptions& options);

  // Announces a view whose results will follow. CSV prints its header, and refuses a second view.
  void expect(headwater::Stream view, bool is_explained);

 private:
  Format format_;
  std::optional<std::string> view_;
};

}  // namespace hw::cli

#pragma once

#include <headwater/journal.hpp>
#include <string>
#include <vector>

#include "bindings/cli/base/printer.hpp"
#include "bindings/cli/investigate/stream_versions.hpp"

namespace hw::cli {

// Prints a journal's results. CSV has one header, so for a view whose columns were changed it has
// those of every version, and a row leaves empty the ones that it lacks.
class ResultPrinter {
 public:
  ResultPrinter(Output& output, const PrintOptions& options, bool is_explained)
      : printer_(output, options), is_explained_(is_explained) {}

  // For CSV, before the first result: finds the columns in another cursor over the same results.
  void survey(headwater::Cursor cursor);
  // `cursor` is at `result`.
  void print(headwater::Row result, headwater::Cursor& cursor);

 private:
  void widen_header();
  headwater_row widened(headwater::Row result);

  Printer printer_;
  bool is_explained_;

  std::string view_;  // the first
  StreamVersions versions_;
  std::vector<std::string> names_;
  std::vector<headwater_field> columns_;
  headwater_stream wide_{};
  std::vector<headwater_value> cells_;
};

}  // namespace hw::cli

#pragma once

#include <headwater.h>

#include <deque>
#include <functional>

#include "capi/src/rows.hpp"
#include "forward/lookup/lookup.hpp"

struct headwater_journal {
  hw::Lookup lookup;
  std::deque<std::string> run_ids;
  std::vector<headwater_run> runs;
  std::deque<std::string> query_texts;
  std::vector<headwater_query> queries;
  std::function<void(double share)> on_progress;  // optional; it throws to cancel
};

struct headwater_cursor {
  hw::ResultCursorPtr results;
  hw::capi::StreamCatalog catalog;
  headwater_row result;
  std::vector<headwater_value> result_values;

  // Optional. It says which results to give.
  std::function<bool(const hw::ExplanationCursor&)> is_wanted;

  // Of an impact.
  headwater_impact impact;
  std::string run;
  std::shared_ptr<const hw::Columns> input_cells;
  headwater_row input;
  std::vector<headwater_value> input_values;
};

namespace hw::capi {

// Prints the inputs that decided the cursor's result, if it is text that may leave them out.
void print_deciding(headwater_printer& printer, const headwater_journal& journal,
                    ResultCursor& found);

}  // namespace hw::capi

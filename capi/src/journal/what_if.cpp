#include "forward/replay/what_if.hpp"

#include "capi/src/explanation.hpp"
#include "capi/src/guard.hpp"
#include "capi/src/journal/recorded.hpp"
#include "capi/src/options.hpp"

using namespace hw;
using namespace hw::capi;

struct headwater_comparison {
  WhatIf what_if;
  bool has_failed = false;
};

headwater_error* headwater_journal_what_if(headwater_journal* journal, headwater_text sql,
                                           int64_t from, int64_t to,
                                           const headwater_options* options, headwater_text* note,
                                           headwater_comparison** comparison) {
  if (note != nullptr) *note = {};
  return guard([&] {
    auto& made = out(comparison, "comparison");
    auto& self = required(journal, "journal");
    settings_of(options).allow_only({"dialect"});
    Recording recording = recording_of(self, *self.lookup.latest_run());
    recording.require_parts();
    const sql::QueryText text{
        std::string(bytes_of(sql, "sql")),
        dialect_of(options, recording.query_of(recording.parts.size() - 1).dialect)};
    made = new headwater_comparison{
        {std::move(recording), text, functions_of(options), {from, shifted(to, -1)}}};
    if (note != nullptr) *note = to_c(made->what_if.note());
  });
}

headwater_error* headwater_comparison_next(headwater_comparison* comparison, uint8_t* is_added,
                                           headwater_explanation** explanation) {
  return guard([&] {
    auto& made = out(explanation, "explanation");
    auto& added = out(is_added, "is_added");
    if (std::exchange(required(comparison, "comparison").has_failed, true))
      fail(Code::out_of_order, "an earlier call failed part of the way; free this comparison");
    if (const WhatIf::Difference* next = comparison->what_if.next()) {
      StreamCatalog catalog;
      made = new Explanation(next->explained, catalog);
      added = next->is_added ? 1 : 0;
    }
    comparison->has_failed = false;
  });
}

void headwater_comparison_free(headwater_comparison* comparison) { delete comparison; }

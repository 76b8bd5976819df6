// The questions that a build without SQL cannot answer.

#include "capi/src/no_sql.hpp"

#include "capi/src/callback.hpp"
#include "capi/src/journal/handle.hpp"

using namespace hw::capi;

void hw::capi::print_deciding(headwater_printer&, const headwater_journal&, ResultCursor&) {}

headwater_error* headwater_journal_queries(headwater_journal*, headwater_text,
                                           const headwater_query** queries, size_t* count) {
  return unsupported(queries, count);
}

headwater_error* headwater_journal_impact_where(headwater_journal*, headwater_text, headwater_text,
                                                const headwater_options*,
                                                headwater_cursor** cursor) {
  return unsupported(cursor);
}

headwater_error* headwater_journal_why_not(headwater_journal*, headwater_text, headwater_text,
                                           const headwater_options*,
                                           headwater_findings** findings) {
  return unsupported(findings);
}

void headwater_findings_free(headwater_findings*) {}

headwater_error* headwater_print_finding(headwater_printer*, const headwater_findings*, size_t) {
  return unsupported();
}

headwater_error* headwater_journal_summary(headwater_journal*, headwater_text,
                                           const headwater_options*, headwater_summary** summary) {
  return unsupported(summary);
}

void headwater_summary_free(headwater_summary*) {}

headwater_error* headwater_print_summary(headwater_printer*, const headwater_summary*) {
  return unsupported();
}

headwater_error* headwater_journal_what_if(headwater_journal*, headwater_text, int64_t, int64_t,
                                           const headwater_options*, headwater_text* note,
                                           headwater_comparison** comparison) {
  return unsupported(note, comparison);
}

headwater_error* headwater_comparison_next(headwater_comparison*, uint8_t* is_added,
                                           headwater_explanation** explanation) {
  return unsupported(is_added, explanation);
}

void headwater_comparison_free(headwater_comparison*) {}

headwater_error* headwater_journal_set_progress(headwater_journal*,
                                                const headwater_progress* progress) {
  if (progress == nullptr) return unsupported();
  headwater_error* error = guard([&] { Callbacks<headwater_progress>(progress, "progress"); });
  return error != nullptr ? error : unsupported();
}

headwater_error* headwater_journal_outline(headwater_journal*, headwater_text,
                                           const headwater_options*, headwater_outline** outline) {
  return unsupported(outline);
}

void headwater_outline_free(headwater_outline*) {}

headwater_error* headwater_journal_sample(headwater_journal*, headwater_text, headwater_text,
                                          int64_t, int64_t, const headwater_options*,
                                          headwater_sample** sample) {
  return unsupported(sample);
}

void headwater_sample_free(headwater_sample*) {}

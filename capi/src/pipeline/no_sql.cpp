#include "capi/src/no_sql.hpp"
#include "capi/src/arrow/abi.hpp"
#include "capi/src/callback.hpp"

// Pipelines in a build without SQL. None can be opened, so no other call can be given one.
using namespace hw;
using namespace hw::capi;

headwater_error* headwater_pipeline_open(headwater_text, const headwater_options*, headwater_feed*,
                                         headwater_pipeline** pipeline) {
  return unsupported(pipeline);
}

void headwater_pipeline_free(headwater_pipeline*) {}

const headwater_stream* headwater_pipeline_stream(const headwater_pipeline*, size_t) {
  return nullptr;
}

headwater_error* headwater_pipeline_table_option(const headwater_pipeline*, headwater_text,
                                                 headwater_text, headwater_text* value) {
  return unsupported(value);
}

headwater_text headwater_pipeline_plan(const headwater_pipeline*) { return {}; }

headwater_text headwater_pipeline_warning(const headwater_pipeline*, size_t) { return {}; }

headwater_error* headwater_pipeline_open_source(headwater_pipeline*, headwater_text, uint32_t,
                                                headwater_source* source) {
  return unsupported(source);
}

headwater_error* headwater_pipeline_push(headwater_pipeline*, headwater_source,
                                         const headwater_batch*, size_t* taken) {
  return unsupported(taken);
}

headwater_error* headwater_pipeline_push_owned(headwater_pipeline*, headwater_source,
                                               const headwater_batch*, const headwater_owner* owner,
                                               size_t* taken) {
  headwater_error_free(guard([&] { const Callbacks<headwater_owner> finalized(owner, "owner"); }));
  return unsupported(taken);
}

headwater_error* headwater_pipeline_push_row(headwater_pipeline*, headwater_source,
                                             const headwater_value*, size_t) {
  return unsupported();
}

headwater_error* headwater_pipeline_push_malformed(headwater_pipeline*, headwater_source,
                                                   const uint64_t*, headwater_text) {
  return unsupported();
}

headwater_error* headwater_pipeline_advance(headwater_pipeline*, headwater_source, int64_t) {
  return unsupported();
}

headwater_error* headwater_pipeline_idle(headwater_pipeline*, headwater_source) {
  return unsupported();
}

headwater_error* headwater_pipeline_close_source(headwater_pipeline*, headwater_source) {
  return unsupported();
}

headwater_error* headwater_pipeline_finish(headwater_pipeline*) { return unsupported(); }

headwater_error* headwater_pipeline_poll(headwater_pipeline*, int64_t*) { return unsupported(); }

headwater_error* headwater_pipeline_set_clock(headwater_pipeline*, int64_t) {
  return unsupported();
}

headwater_error* headwater_pipeline_pull(headwater_pipeline*, const headwater_results** results) {
  return unsupported(results);
}

headwater_error* headwater_pipeline_why(headwater_pipeline*, size_t,
                                        headwater_explanation** explanation) {
  return unsupported(explanation);
}

headwater_error* headwater_pipeline_why_arrow(headwater_pipeline*, size_t, size_t,
                                              ArrowSchema* schema, ArrowArray* array) {
  return unsupported(schema, array);
}

headwater_error* headwater_print_pipeline_why(headwater_printer*, headwater_pipeline*, size_t,
                                              size_t) {
  return unsupported();
}

headwater_error* headwater_pipeline_rejected_row(headwater_pipeline*, size_t,
                                                 const headwater_row** row) {
  return unsupported(row);
}

headwater_error* headwater_pipeline_pull_rejections(headwater_pipeline*,
                                                    const headwater_rejection** rejections,
                                                    size_t* count) {
  return unsupported(rejections, count);
}

headwater_error* headwater_pipeline_stat(const headwater_pipeline*, headwater_text, headwater_stat,
                                         int64_t* value) {
  return unsupported(value);
}

headwater_error* headwater_pipeline_oldest_input(headwater_pipeline*, headwater_text,
                                                 headwater_id* id, int64_t*) {
  return unsupported(id);
}

headwater_error* headwater_pipeline_save(headwater_pipeline*, headwater_text,
                                         headwater_checkpoint** checkpoint) {
  return unsupported(checkpoint);
}

headwater_error* headwater_pipeline_restore(headwater_pipeline*, headwater_text,
                                            headwater_text* positions) {
  return unsupported(positions);
}

headwater_error* headwater_pipeline_skip(headwater_pipeline*, headwater_source, uint64_t*) {
  return unsupported();
}

headwater_error* headwater_pipeline_push_arrow(headwater_pipeline*, headwater_source,
                                               const ArrowSchema*, const ArrowArray*,
                                               size_t* taken) {
  return unsupported(taken);
}

headwater_error* headwater_pipeline_watch(headwater_pipeline*, headwater_text, headwater_text,
                                          const headwater_options*) {
  return unsupported();
}

headwater_error* headwater_pipeline_why_not(headwater_pipeline*, headwater_findings** findings) {
  return unsupported(findings);
}

headwater_error* headwater_change_open(headwater_text, headwater_text, const headwater_options*,
                                       headwater_change** change) {
  return unsupported(change);
}

void headwater_change_free(headwater_change*) {}

headwater_text headwater_change_old_table(const headwater_change*, headwater_text) { return {}; }

headwater_error* headwater_change_apply(headwater_change*, headwater_text,
                                        headwater_checkpoint** checkpoint) {
  return unsupported(checkpoint);
}

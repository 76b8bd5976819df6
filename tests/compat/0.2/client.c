/* A program as it was written for release 0.2, against that release's header. It calls every
 * function, and must pass with every later library. Never change it.
 *
 *   client EMPTY_DIRECTORY */

#include "headwater.h" /* the copy beside this file, whose guard keeps the older one out */

/* The older program calls what 0.1 had, and lends its checks. */
#define main run_older_client
#include "../0.1/client.c" /* NOLINT(bugprone-suspicious-include) */
#undef main

#define QUERY(limit)                                                          \
  "CREATE TABLE readings (ts TIMESTAMP, wh BIGINT) WITH (event_time = 'ts');" \
  "CREATE VIEW peaks AS SELECT window_start AS ts, max(wh) AS wh"             \
  "  FROM TUMBLE(readings, ts, INTERVAL '10 seconds') GROUP BY window_start"  \
  "  HAVING max(wh) > " #limit ";"

static const headwater_text old_sql = HEADWATER_LITERAL_INIT(QUERY(15));
static const headwater_text new_sql = HEADWATER_LITERAL_INIT(QUERY(1));

/* ---- Printing -------------------------------------------------------------------------------- */

static char printed[1 << 16];
static size_t printed_size;

static uint8_t keep_piece(uintptr_t context, headwater_text piece) {
  (void)context;
  EXPECT(printed_size + piece.size < sizeof printed);
  memcpy(printed + printed_size, piece.data, piece.size);
  printed_size += piece.size;
  return 1;
}

/* Whether the text that was printed since the last such call has this part. */
static int has_printed(const char* part) {
  printed[printed_size] = 0;
  printed_size = 0;
  return strstr(printed, part) != NULL;
}

static headwater_printer* new_printer(headwater_text format) {
  const headwater_sink sink = {sizeof sink, 0, keep_piece, NULL};
  headwater_options* options;
  headwater_printer* printer;
  OK(headwater_options_new(&options));
  OK(headwater_options_set_text(options, T("format"), format));
  OK(headwater_printer_new(options, &sink, &printer));
  headwater_options_free(options);
  return printer;
}

/* ---- A recorded run -------------------------------------------------------------------------- */

static void print_first_result(headwater_pipeline* pipeline, headwater_printer* printer) {
  const headwater_results* results;
  OK(headwater_pipeline_pull(pipeline, &results));
  headwater_printer* table = new_printer(T("csv"));
  OK(headwater_print_header(table, results->view, 0));
  EXPECT(has_printed("ts,wh"));
  OK(headwater_print_results(table, results));
  EXPECT(has_printed(",20"));
  headwater_printer_free(table);
  OK(headwater_print_pipeline_why(printer, pipeline, 0, 1));
  EXPECT(has_printed("\"readings:2\""));

  struct ArrowSchema schema;
  struct ArrowArray array;
  OK(headwater_pipeline_why_arrow(pipeline, 0, 1, &schema, &array));
  EXPECT(array.length == 1 && strcmp(schema.children[0]->name, "number") == 0);
  schema.release(&schema);
  array.release(&array);
}

static void check_late_row(headwater_pipeline* pipeline) {
  const headwater_rejection* rejections;
  const headwater_row* row;
  size_t count;
  OK(headwater_pipeline_pull_rejections(pipeline, &rejections, &count));
  OK(headwater_pipeline_rejected_row(pipeline, 0, &row));
  EXPECT(count == 1 && row->values[1].integer == 7);
}

/* Leaves one result, peaks:1, of readings:1 and readings:2. The next window's peak is only 5. */
static void record_run(headwater_text directory, headwater_printer* printer) {
  headwater_options *recording, *options;
  headwater_feed* feed;
  headwater_reader* reader;
  headwater_pipeline* pipeline;
  headwater_source source;
  OK(headwater_options_new(&recording));
  OK(headwater_options_set_text(recording, T("record"), T("7 days")));
  OK(headwater_options_new(&options));
  OK(headwater_options_set_text(options, T("keep_results"), T("true")));
  OK(headwater_options_set_integer(options, T("keep_rejections"), 1));
  OK(headwater_feed_new(NULL, &feed));
  OK(headwater_feed_journal(feed, directory, recording, NULL));
  OK(headwater_reader_attach(feed, NULL, &reader));
  OK(headwater_pipeline_open(old_sql, options, feed, &pipeline));
  headwater_options_free(recording);
  headwater_options_free(options);
  headwater_text run;
  OK(headwater_feed_run(feed, &run));
  EXPECT(run.size == 32 && headwater_pipeline_warning(pipeline, 0).size == 0);

  int finalized = 0;
  const headwater_owner owner = {sizeof owner, (uintptr_t)&finalized, count_finalized};
  OK(headwater_pipeline_watch(pipeline, T("peaks"), T("wh = 5"), NULL));
  OK(headwater_pipeline_open_source(pipeline, T("readings"), 0, &source));
  OK(headwater_pipeline_push_owned(pipeline, source, &two_rows, &owner, NULL));
  push(pipeline, source, 11, 5);
  push(pipeline, source, 0, 7);
  OK(headwater_pipeline_finish(pipeline));
  check_late_row(pipeline);
  print_first_result(pipeline, printer);
  headwater_findings* findings;
  OK(headwater_pipeline_why_not(pipeline, &findings));
  EXPECT(findings->count > 0);
  headwater_findings_free(findings);

  for (headwater_event_kind last = 0; last != HEADWATER_EVENT_END;) {
    OK(headwater_print_events(printer, reader, PATIENCE, &last));
    EXPECT(last != 0);
  }
  EXPECT(has_printed("\"peaks:1\""));
  int64_t value;
  uint8_t reached;
  OK(headwater_feed_drain(feed, PATIENCE, &reached));
  OK(headwater_feed_stat(feed, T("readings"), HEADWATER_REJECTED_LATE, &value));
  EXPECT(reached && value == 1);
  headwater_reader_free(reader);
  headwater_pipeline_free(pipeline);
  headwater_feed_free(feed);
  EXPECT(finalized == 1);
}

/* ---- Questions ------------------------------------------------------------------------------- */

static void describe_run(headwater_journal* journal) {
  const headwater_query* queries;
  size_t count;
  int64_t value;
  OK(headwater_journal_queries(journal, T("peaks:1"), &queries, &count));
  OK(headwater_journal_stat(journal, T("peaks"), HEADWATER_RESULTS, &value));
  EXPECT(count == 1 && is(queries->sql, old_sql.data) && value == 1);

  headwater_outline* outline;
  OK(headwater_journal_outline(journal, T(""), NULL, &outline));
  const headwater_definition* peaks = &outline->definitions[outline->count - 1];
  EXPECT(is(peaks->stream->name, "peaks") && is(peaks->reads[0]->name, "readings"));
  EXPECT(peaks->window == 10 * SECOND && peaks->tested->threshold == 15);
  headwater_outline_free(outline);

  headwater_sample* sample;
  OK(headwater_journal_sample(journal, T("readings"), T("wh"), 0, 10 * SECOND, NULL, &sample));
  EXPECT(sample->total == 2 && sample->values[0] + sample->values[1] == 30);
  headwater_sample_free(sample);
}

static void ask_why(headwater_journal* journal, headwater_printer* printer) {
  OK(headwater_print_journal_why(printer, journal, T("peaks:1")));
  EXPECT(has_printed("\"readings:1\""));
  headwater_summary* summary;
  OK(headwater_journal_summary(journal, T("peaks:1"), NULL, &summary));
  EXPECT(summary->deciding_count == 1 && summary->deciding->inputs[0]->id.number == 2);
  EXPECT(summary->tables->input_count == 2 && summary->tables->columns[1].least.integer == 10);
  OK(headwater_print_summary(printer, summary));
  EXPECT(has_printed("max(wh)"));
  OK(headwater_print_explanation(printer, summary->explanation));
  EXPECT(has_printed("\"readings:1\""));
  headwater_summary_free(summary);

  headwater_cursor* cursor;
  const headwater_row* result;
  OK(headwater_journal_impact_where(journal, T("readings"), T("wh = 10"), NULL, &cursor));
  OK(headwater_cursor_next(cursor, &result));
  OK(headwater_print_row(printer, result));
  EXPECT(has_printed("\"peaks:1\""));
  OK(headwater_print_cursor_why(printer, cursor));
  EXPECT(has_printed("\"readings:1\""));
  headwater_cursor_free(cursor);
}

static uint8_t cancel(uintptr_t context, double share) {
  (void)context;
  EXPECT(share >= 0 && share <= 1);
  return 0;
}

static void ask_why_not(headwater_journal* journal, headwater_printer* printer) {
  const headwater_progress progress = {sizeof progress, 0, cancel, NULL};
  const headwater_text second_window = T("ts = TIMESTAMP '1970-01-01 00:00:10'");
  headwater_findings* findings;
  OK(headwater_journal_set_progress(journal, &progress));
  FAILS(headwater_journal_why_not(journal, T("peaks"), second_window, NULL, &findings),
        HEADWATER_CANCELLED);
  OK(headwater_journal_set_progress(journal, NULL));
  OK(headwater_journal_why_not(journal, T("peaks"), second_window, NULL, &findings));
  EXPECT(findings->findings->kind == HEADWATER_FINDING_DROPPED && findings->findings->count == 1);
  OK(headwater_print_finding(printer, findings, 0));
  EXPECT(has_printed("max(wh) > 15"));
  headwater_findings_free(findings);
}

static void ask_what_if(headwater_journal* journal, headwater_printer* printer) {
  headwater_comparison* comparison;
  headwater_explanation* why;
  uint8_t is_added;
  OK(headwater_journal_what_if(journal, new_sql, INT64_MIN, INT64_MAX, NULL, NULL, &comparison));
  OK(headwater_comparison_next(comparison, &is_added, &why));
  OK(headwater_print_difference(printer, is_added, why));
  EXPECT(is_added && has_printed("\"readings:3\""));
  expect_inputs(why, 1, 3);
  OK(headwater_comparison_next(comparison, &is_added, &why));
  EXPECT(why == NULL);
  headwater_comparison_free(comparison);
}

/* ---- Going on -------------------------------------------------------------------------------- */

static void change_query(void) {
  const headwater_text sql = T(QUERY(15) "CREATE VIEW all_rows AS SELECT * FROM readings;");
  headwater_pipeline* pipeline;
  headwater_source source;
  headwater_checkpoint *saved, *changed;
  OK(headwater_pipeline_open(old_sql, NULL, NULL, &pipeline));
  OK(headwater_pipeline_open_source(pipeline, T("readings"), 0, &source));
  OK(headwater_pipeline_push(pipeline, source, &two_rows, NULL));
  OK(headwater_pipeline_save(pipeline, T("row 3"), &saved));
  headwater_pipeline_free(pipeline);

  headwater_change* change;
  OK(headwater_change_open(saved->bytes, sql, NULL, &change));
  EXPECT(change->refusal.size == 0 && !change->is_behind && is(change->positions, "row 3"));
  EXPECT(is(headwater_change_old_table(change, T("readings")), "readings"));
  OK(headwater_change_apply(change, change->positions, &changed));
  headwater_change_free(change);
  headwater_checkpoint_free(saved);

  headwater_text positions;
  const headwater_results* results;
  headwater_explanation* why;
  OK(headwater_pipeline_open(sql, NULL, NULL, &pipeline));
  OK(headwater_pipeline_restore(pipeline, changed->bytes, &positions));
  headwater_checkpoint_free(changed);
  OK(headwater_pipeline_finish(pipeline));
  OK(headwater_pipeline_pull(pipeline, &results));
  OK(headwater_pipeline_why(pipeline, 0, &why));
  expect_inputs(why, 2, 1);
  headwater_pipeline_free(pipeline);
}

static void restart_tracker(void) {
  headwater_tracker* tracker;
  headwater_handle inputs[2];
  headwater_checkpoint* checkpoint;
  int64_t value;
  OK(headwater_tracker_open(NULL, NULL, &tracker));
  const headwater_source table = declare(tracker, T("readings"), HEADWATER_TABLE);
  OK(headwater_tracker_input_batch(tracker, table, &two_rows, inputs));
  OK(headwater_tracker_missing(tracker, table, SECOND, HEADWATER_NO_TIME));
  OK(headwater_tracker_stat(tracker, T("readings"), HEADWATER_ROWS_IN, &value));
  EXPECT(value == 2);
  OK(headwater_tracker_save(tracker, inputs, 2, T("row 3"), &checkpoint));
  headwater_handle_release_batch(inputs, 2);
  headwater_tracker_free(tracker);

  const headwater_handle* restored;
  size_t count;
  headwater_text positions;
  OK(headwater_tracker_open(NULL, NULL, &tracker));
  OK(headwater_tracker_restore(tracker, checkpoint->bytes, &restored, &count, &positions));
  headwater_checkpoint_free(checkpoint);
  EXPECT(count == 2 && is(positions, "row 3"));
  const headwater_source output = declare(tracker, T("alerts"), HEADWATER_OUTPUT);
  const headwater_value row[] = {{.type = HEADWATER_TIMESTAMP}, {.type = HEADWATER_BIGINT}};
  headwater_handle result;
  headwater_explanation* why;
  OK(headwater_tracker_emit(tracker, output, 3 * SECOND, row, 2, restored, 2, NULL, &result));
  OK(headwater_tracker_why(tracker, result, &why));
  expect_inputs(why, 2, 1);
  headwater_handle_release(result);
  headwater_handle_release_batch(restored, 2);
  headwater_tracker_free(tracker);
}

static void ignore_message(uintptr_t context, headwater_log_level level, headwater_text message) {
  (void)context;
  EXPECT(level >= HEADWATER_LOG_ERROR && message.size > 0);
}

int main(int count, char** arguments) {
  int finalized = 0;
  const headwater_logger logger = {sizeof logger, (uintptr_t)&finalized, ignore_message,
                                   count_finalized};
  OK(headwater_set_logger(&logger));
  EXPECT(run_older_client(count, arguments) == 0);

  /* This run is the journal's second and latest, so the questions are asked of it. */
  const headwater_text directory = {arguments[1], strlen(arguments[1])};
  headwater_printer* printer = new_printer(T("jsonl"));
  record_run(directory, printer);
  headwater_journal* journal;
  OK(headwater_journal_open(directory, NULL, &journal));
  describe_run(journal);
  ask_why(journal, printer);
  ask_why_not(journal, printer);
  ask_what_if(journal, printer);
  headwater_journal_free(journal);
  headwater_printer_free(printer);

  change_query();
  restart_tracker();
  OK(headwater_set_logger(NULL));
  EXPECT(finalized == 1);
  return 0;
}

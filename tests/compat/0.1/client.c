/* A program as it was written for release 0.1, against that release's header. It calls every
 * function, and must pass with every later library. Never change it.
 *
 *   client EMPTY_DIRECTORY */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "headwater.h" /* the copy beside this file */

#define T HEADWATER_LITERAL
#define SECOND INT64_C(1000000)
#define PATIENCE (120 * SECOND)
#define EXPECT(holds) expect(holds, #holds, __LINE__)
#define FAILS(call, code) expect_code(call, code, __LINE__)
#define OK(call) FAILS(call, 0)

static void expect(int holds, const char* what, int line) {
  if (holds) return;
  fprintf(stderr, "client.c:%d: %s\n", line, what);
  exit(1);
}

static void expect_code(headwater_error* error, headwater_code code, int line) {
  expect(headwater_error_code(error) == code,
         error != NULL ? headwater_error_message(error).data : "it did not fail", line);
  headwater_error_free(error);
}

static int is(headwater_text text, const char* expected) {
  return text.size == strlen(expected) && memcmp(text.data, expected, text.size) == 0;
}

/* Checks how many inputs there are, and the first one's number. Frees the explanation. */
static void expect_inputs(headwater_explanation* why, size_t count, uint64_t first) {
  EXPECT(why->input_count == count && why->inputs[0].id.number == first);
  EXPECT(is(why->inputs[0].id.stream->name, "readings"));
  headwater_explanation_free(why);
}

static const int64_t times[] = {1 * SECOND, 2 * SECOND};
static const int64_t amounts[] = {10, 20};
static const headwater_column columns[] = {{HEADWATER_TIMESTAMP, 0, times, NULL, NULL},
                                           {HEADWATER_BIGINT, 0, amounts, NULL, NULL}};
static const headwater_batch two_rows = {2, 2, columns, NULL};

/* ---- A pipeline ------------------------------------------------------------------------------ */

static const char query[] =
    "CREATE TABLE readings (ts TIMESTAMP, wh BIGINT) WITH (event_time = 'ts');"
    "CREATE VIEW totals AS SELECT window_start AS ts, total(wh) AS wh, count(*) > 1 AS many,"
    "  avg(wh) AS mean, 'text' AS note, '\\x01'::bytea AS raw, nullif(1, 1) AS absent"
    "  FROM TUMBLE(readings, ts, INTERVAL '10 seconds') GROUP BY window_start;";

static void total(uintptr_t context, const headwater_batch* group, headwater_call* call) {
  (void)context;
  int64_t sum = 0;
  for (size_t i = 0; i < group->row_count; ++i) sum += ((const int64_t*)group->columns->values)[i];
  const headwater_column answer = {HEADWATER_BIGINT, 0, &sum, NULL, NULL};
  if (sum < 0) {
    headwater_call_fail(call, T("it is negative"));
  } else {
    headwater_call_return(call, &answer, 1);
  }
}

static void count_finalized(uintptr_t context) { ++*(int*)context; }

static headwater_options* pipeline_options(int* finalized) {
  const headwater_type argument = HEADWATER_BIGINT;
  const headwater_function function = {sizeof function,      T("total"), HEADWATER_AGGREGATE,
                                       HEADWATER_BIGINT,     &argument,  1,
                                       (uintptr_t)finalized, total,      count_finalized};
  headwater_options* options;
  OK(headwater_options_new(&options));
  OK(headwater_options_set_text(options, T("keep_results"), T("true")));
  OK(headwater_options_set_integer(options, T("keep_rejections"), 1));
  OK(headwater_options_set_double(options, T("memory_limit"), 64e6));
  OK(headwater_options_add_function(options, &function));
  return options;
}

static void push(headwater_pipeline* pipeline, headwater_source source, int64_t second,
                 int64_t wh) {
  const headwater_value row[] = {{.type = HEADWATER_TIMESTAMP, .integer = second * SECOND},
                                 {.type = HEADWATER_BIGINT, .integer = wh}};
  OK(headwater_pipeline_push_row(pipeline, source, row, 2));
}

/* The Arrow C Data Interface. Only `release` is used. */
struct ArrowSchema {
  const char *format, *name, *metadata;
  int64_t flags, n_children;
  struct ArrowSchema **children, *dictionary;
  void (*release)(struct ArrowSchema*);
  void* private_data;
};
struct ArrowArray {
  int64_t length, null_count, offset, n_buffers, n_children;
  const void** buffers;
  struct ArrowArray **children, *dictionary;
  void (*release)(struct ArrowArray*);
  void* private_data;
};

static void check_rejections(headwater_pipeline* pipeline) {
  const headwater_rejection* all;
  size_t count;
  OK(headwater_pipeline_pull_rejections(pipeline, &all, &count));
  EXPECT(count == 4 && all[0].reason == HEADWATER_REASON_LATE && all[0].time == 0);
  EXPECT(all[0].lateness == 11 * SECOND && all[0].moved_by.number == 3);
  EXPECT(all[1].reason == HEADWATER_REASON_FUTURE && all[1].inputs[0].number == 5);
  EXPECT(all[2].reason == HEADWATER_REASON_MALFORMED && is(all[2].message, "unreadable"));
  EXPECT(all[3].reason == HEADWATER_REASON_ERROR && is(all[3].stream->name, "totals"));
  int64_t value;
  OK(headwater_pipeline_stat(pipeline, T("readings"), HEADWATER_ROWS_REJECTED, &value));
  EXPECT(value == 3);
}

/* Leaves one result in the feed: totals:1, of readings:1 and readings:2. */
static void run_pipeline(const headwater_options* options, headwater_feed* feed) {
  headwater_pipeline* pipeline;
  FAILS(headwater_pipeline_open(T("SELECT"), NULL, NULL, &pipeline), HEADWATER_INVALID_SQL);
  OK(headwater_pipeline_open((headwater_text){query, strlen(query)}, options, feed, &pipeline));
  const headwater_stream* table = headwater_pipeline_stream(pipeline, 0);
  EXPECT(table->kind == HEADWATER_TABLE && table->time_column == 0 && table->column_count == 2);
  EXPECT(is(table->columns[1].name, "wh") && headwater_pipeline_plan(pipeline).size > 0);
  headwater_text option;
  OK(headwater_pipeline_table_option(pipeline, table->name, T("event_time"), &option));
  EXPECT(is(option, "ts"));

  headwater_source source, quiet;
  FAILS(headwater_pipeline_open_source(pipeline, T("other"), 0, &source), HEADWATER_NOT_FOUND);
  OK(headwater_pipeline_open_source(pipeline, table->name, 0, &source));
  OK(headwater_pipeline_open_source(pipeline, table->name, 1, &quiet));
  OK(headwater_pipeline_set_clock(pipeline, 60 * SECOND));
  OK(headwater_pipeline_idle(pipeline, quiet));
  size_t taken;
  OK(headwater_pipeline_push(pipeline, source, &two_rows, &taken));
  headwater_id oldest;
  int64_t time;
  OK(headwater_pipeline_oldest_input(pipeline, T("totals"), &oldest, &time));
  EXPECT(taken == 2 && oldest.number == 1 && time == SECOND);
  push(pipeline, source, 11, -1);
  push(pipeline, source, 0, 1);
  push(pipeline, source, 3600, 1);
  OK(headwater_pipeline_push_malformed(pipeline, source, NULL, T("unreadable")));
  OK(headwater_pipeline_advance(pipeline, source, 20 * SECOND));
  OK(headwater_pipeline_poll(pipeline, NULL));
  check_rejections(pipeline);

  const headwater_results* results;
  OK(headwater_pipeline_pull(pipeline, &results));
  EXPECT(results->view->kind == HEADWATER_OUTPUT && results->times[0] == 10 * SECOND - 1);
  EXPECT(results->batch.row_count == 1 && results->batch.numbers[0] == 1);
  headwater_explanation* why;
  OK(headwater_pipeline_why(pipeline, 0, &why));
  const headwater_value* cells = why->result->values;
  EXPECT(cells[1].integer == 30 && cells[2].type == HEADWATER_BOOLEAN && cells[2].integer == 1);
  EXPECT(cells[3].type == HEADWATER_DOUBLE && cells[3].real == 15);
  EXPECT(cells[4].type == HEADWATER_TEXT && is(cells[4].text, "text"));
  EXPECT(cells[5].type == HEADWATER_BYTEA && cells[6].type == HEADWATER_NULL);
  expect_inputs(why, 2, 1);

  struct ArrowSchema schema;
  struct ArrowArray array;
  OK(headwater_results_to_arrow(results, &schema, &array));
  OK(headwater_pipeline_push_arrow(pipeline, source, &schema, &array, &taken)); /* it is late */
  EXPECT(taken == 1);
  schema.release(&schema);
  array.release(&array);

  OK(headwater_pipeline_close_source(pipeline, source));
  FAILS(headwater_pipeline_push(pipeline, source, &two_rows, NULL), HEADWATER_OUT_OF_ORDER);
  OK(headwater_pipeline_finish(pipeline));
  headwater_pipeline_free(pipeline);
}

static void restart_pipeline(const headwater_options* options) {
  const headwater_text sql = {query, strlen(query)};
  headwater_pipeline* pipeline;
  headwater_source source;
  headwater_checkpoint* checkpoint;
  OK(headwater_pipeline_open(sql, options, NULL, &pipeline));
  OK(headwater_pipeline_open_source(pipeline, T("readings"), 0, &source));
  OK(headwater_pipeline_push(pipeline, source, &two_rows, NULL));
  OK(headwater_pipeline_save(pipeline, T("row 3"), &checkpoint));
  headwater_pipeline_free(pipeline);

  headwater_text positions;
  uint64_t last;
  OK(headwater_pipeline_open(sql, options, NULL, &pipeline));
  OK(headwater_pipeline_restore(pipeline, checkpoint->bytes, &positions));
  headwater_checkpoint_free(checkpoint);
  OK(headwater_pipeline_open_source(pipeline, T("readings"), 0, &source));
  OK(headwater_pipeline_skip(pipeline, source, &last));
  EXPECT(is(positions, "row 3") && last == 2);
  OK(headwater_pipeline_finish(pipeline));
  const headwater_results* results;
  headwater_explanation* why;
  OK(headwater_pipeline_pull(pipeline, &results));
  OK(headwater_pipeline_why(pipeline, 0, &why));
  expect_inputs(why, 2, 1);
  headwater_pipeline_free(pipeline);
}

/* ---- Its feed and journal -------------------------------------------------------------------- */

/* Frees the reader. */
static void read_events(headwater_reader* reader) {
  size_t live = 0, results = 0, rejected = 0;
  for (int has_ended = 0; !has_ended;) {
    const headwater_event* events;
    size_t count;
    OK(headwater_reader_next(reader, PATIENCE, &events, &count));
    EXPECT(count > 0);
    for (const headwater_event* event = events; event != events + count; ++event) {
      EXPECT(event->run.size == 32 && event->kind != HEADWATER_EVENT_GAP);
      if (event->kind == HEADWATER_EVENT_INPUTS) live += event->row_count;
      if (event->kind == HEADWATER_EVENT_EXPIRED) live -= event->row_count;
      if (event->kind == HEADWATER_EVENT_RESULT) results += event->explanation->input_count == live;
      if (event->kind == HEADWATER_EVENT_REJECTED && event->reason == HEADWATER_REASON_LATE) {
        rejected = event->count;
      }
      has_ended = event->kind == HEADWATER_EVENT_END;
    }
  }
  EXPECT(results == 1 && live == 0 && rejected == 2);
  headwater_reader_free(reader);
}

/* Frees `attached`. */
static void carry_frames(headwater_reader* attached) {
  headwater_reader* decoder;
  OK(headwater_reader_new(NULL, &decoder));
  FAILS(headwater_reader_put_frame(decoder, T("no frame")), HEADWATER_CORRUPT);
  int descriptor;
  OK(headwater_reader_descriptor(attached, &descriptor));
  EXPECT(descriptor >= 0);
  headwater_frame frame = {0};
  for (uint64_t sequence = 1; !frame.is_end; ++sequence) {
    OK(headwater_reader_next_frame(attached, PATIENCE, &frame));
    EXPECT(frame.sequence == sequence && !frame.is_snapshot);
    OK(headwater_reader_put_frame(decoder, frame.bytes));
  }
  headwater_reader_cancel(attached);
  FAILS(headwater_reader_next_frame(attached, HEADWATER_FOREVER, &frame), HEADWATER_CANCELLED);
  headwater_reader_free(attached);
  read_events(decoder);
}

static void serve_journal(headwater_text directory) {
  headwater_feed* feed;
  headwater_reader* reader;
  headwater_text endpoint;
  uint8_t reached;
  OK(headwater_feed_new(NULL, &feed));
  OK(headwater_feed_replay(feed, directory, NULL));
  OK(headwater_feed_serve(feed, T("tcp://127.0.0.1:*"), NULL, &endpoint));
  OK(headwater_feed_wait_for_subscribers(feed, 1, 0, &reached));
  EXPECT(!reached);
  OK(headwater_reader_open(endpoint, NULL, &reader));
  read_events(reader);
  headwater_feed_cancel(feed);
  FAILS(headwater_feed_wait_for_subscribers(feed, 9, PATIENCE, &reached), HEADWATER_CANCELLED);
  headwater_feed_free(feed);

  char public_key[HEADWATER_KEY_SIZE], secret_key[HEADWATER_KEY_SIZE];
  OK(headwater_keygen(public_key, secret_key));
  EXPECT(strlen(public_key) == 40 && strcmp(public_key, secret_key) != 0);
}

static void question_journal(headwater_text directory) {
  headwater_journal* journal;
  const headwater_run* runs;
  size_t count;
  OK(headwater_journal_open(directory, NULL, &journal));
  OK(headwater_journal_runs(journal, &runs, &count));
  EXPECT(count == 1 && runs->state == HEADWATER_RUN_ENDED && runs->result_count == 1);
  const int64_t time = runs->last_time;
  headwater_explanation* why;
  FAILS(headwater_journal_why(journal, T("totals:2"), &why), HEADWATER_NOT_FOUND);
  OK(headwater_journal_why(journal, T("totals:1"), &why));
  uint8_t live = 1;
  OK(headwater_journal_live(journal, &why->inputs[0].id, 1, &live));
  EXPECT(live == 0 && why->result->time == time && why->result->parent_count == 2);
  expect_inputs(why, 2, 1);

  headwater_cursor* cursor;
  const headwater_row* result;
  for (int64_t to = time; to <= time + 1; ++to) {
    OK(headwater_journal_results(journal, T("totals"), time, to, &cursor));
    OK(headwater_cursor_next(cursor, &result));
    EXPECT((result != NULL) == (to > time));
    headwater_cursor_free(cursor);
  }
  const headwater_impact* impact;
  OK(headwater_journal_impact(journal, T("readings:2"), &impact, &cursor));
  headwater_journal_free(journal);
  EXPECT(impact->input->values[1].integer == 20 && !impact->is_live && !impact->is_partial);
  OK(headwater_cursor_next(cursor, &result));
  OK(headwater_cursor_why(cursor, &why));
  expect_inputs(why, 2, 1);
  headwater_cursor_free(cursor);
}

/* ---- A tracker ------------------------------------------------------------------------------- */

static headwater_source declare(headwater_tracker* tracker, headwater_text name,
                                headwater_stream_kind kind) {
  const headwater_field fields[] = {{T("ts"), HEADWATER_TIMESTAMP, 0},
                                    {T("wh"), HEADWATER_BIGINT, 0}};
  const headwater_stream stream = {name, fields, 2, kind, kind == HEADWATER_TABLE ? 0 : -1};
  headwater_source source;
  OK(headwater_tracker_declare(tracker, &stream, 0, &source));
  return source;
}

static void run_tracker(void) {
  headwater_tracker *tracker, *other;
  OK(headwater_tracker_open(NULL, NULL, &tracker));
  const headwater_source table = declare(tracker, T("readings"), HEADWATER_TABLE);
  const headwater_source view = declare(tracker, T("windows"), HEADWATER_VIEW);
  const headwater_source output = declare(tracker, T("alerts"), HEADWATER_OUTPUT);
  const headwater_value row[] = {{.type = HEADWATER_TIMESTAMP}, {.type = HEADWATER_BIGINT}};
  headwater_handle inputs[3], panes[3], steps[2], window, result;
  OK(headwater_tracker_input_batch(tracker, table, &two_rows, inputs));
  OK(headwater_tracker_input(tracker, table, NULL, row, 2, &inputs[2]));

  headwater_group* groups[2];
  for (int i = 0; i < 2; ++i) OK(headwater_group_new(&groups[i]));
  headwater_handle_retain_batch(inputs, 2);
  OK(headwater_group_collect_batch(groups, inputs, 2));
  OK(headwater_tracker_seal_batch(tracker, groups, 2, panes));
  headwater_handle_retain(inputs[2]);
  OK(headwater_group_collect(groups[1], inputs[2]));
  OK(headwater_group_merge(groups[0], groups[1]));
  OK(headwater_tracker_seal(tracker, groups[0], &panes[2]));
  for (int i = 0; i < 2; ++i) headwater_group_free(groups[i]);

  uint64_t number;
  const uint32_t offsets[] = {0, 1, 3};
  OK(headwater_tracker_derive_batch(tracker, view, times, &two_rows, panes, offsets, steps));
  OK(headwater_tracker_derive(tracker, HEADWATER_NO_STEP, 0, NULL, 0, steps, 2, &window));
  OK(headwater_tracker_emit_batch(tracker, output, times, &two_rows, steps, NULL, NULL, NULL));
  OK(headwater_tracker_emit(tracker, output, 3 * SECOND, row, 2, &window, 1, &number, &result));
  OK(headwater_tracker_advance(tracker, 4 * SECOND));
  headwater_explanation* why;
  OK(headwater_tracker_why(tracker, result, &why));
  EXPECT(number == 3 && why->step_count == 2 && why->steps->id.stream->kind == HEADWATER_VIEW);
  expect_inputs(why, 3, 1);

  headwater_ancestry* ancestry;
  headwater_handle imported;
  OK(headwater_tracker_export(tracker, &steps[1], 1, &ancestry));
  OK(headwater_tracker_open(NULL, NULL, &other));
  OK(headwater_tracker_import(other, ancestry->bytes, 1, &imported));
  headwater_ancestry_free(ancestry);
  FAILS(headwater_tracker_why(tracker, imported, &why), HEADWATER_INVALID_ARGUMENT);
  OK(headwater_tracker_why(other, imported, &why));
  expect_inputs(why, 2, 2);
  headwater_tracker_free(other);
  headwater_handle_release(imported);

  headwater_handle_release_batch(inputs, 3);
  headwater_handle_release_batch(panes, 3);
  headwater_handle_release_batch(steps, 2);
  headwater_handle_release(window);
  OK(headwater_tracker_finish(tracker, &number));
  EXPECT(number == 1);
  headwater_handle_release(result);
  headwater_tracker_free(tracker);
}

int main(int count, char** arguments) {
  EXPECT(count == 2 && headwater_version() >= HEADWATER_VERSION);
  const headwater_text directory = {arguments[1], strlen(arguments[1])};
  int finalized = 0;
  headwater_options* options = pipeline_options(&finalized);
  headwater_feed* feed;
  headwater_reader* attached;
  uint8_t reached;
  FAILS(headwater_feed_new(options, &feed), HEADWATER_UNKNOWN_OPTION);
  OK(headwater_feed_new(NULL, &feed));
  OK(headwater_feed_journal(feed, directory, NULL, NULL));
  OK(headwater_feed_publish(feed, T("tcp://127.0.0.1:*"), NULL, NULL));
  OK(headwater_reader_attach(feed, NULL, &attached));
  run_pipeline(options, feed);
  OK(headwater_feed_drain(feed, PATIENCE, &reached));
  EXPECT(reached);
  headwater_feed_free(feed);
  restart_pipeline(options);
  headwater_options_free(options);
  EXPECT(finalized == 1);

  carry_frames(attached);
  serve_journal(directory);
  question_journal(directory);
  run_tracker();
  return 0;
}

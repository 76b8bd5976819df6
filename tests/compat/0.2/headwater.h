/* Headwater tells you which input rows caused each result of a running stream query.
 *
 * Run SQL in a PIPELINE, or wrap your own operators with a TRACKER. Either can EXPLAIN a result,
 * and either can send its inputs, results and expiries to a FEED, which a READER follows. A PRINTER
 * writes any of these as text or JSON.
 *
 * These conventions hold for every function, unless it says otherwise.
 *
 * Errors     A call that can fail returns an error, which the caller frees, or NULL on success.
 *            After an error, objects that it would have made are NULL. Any such call may give
 *            HEADWATER_INVALID_ARGUMENT (as for a NULL that it does not allow), _LIMIT,
 *            _OUT_OF_MEMORY, _INTERNAL, or _UNSUPPORTED for a feature left out of the build. Other
 *            codes are named by section or function. The library never aborts, prints or throws.
 * Ownership  Arguments are copied or only used during the call. A non-const object that you get is
 *            yours, and has one `_free`, which accepts NULL. Objects may be freed in any order.
 *            A const pointer or a text that you get is borrowed, for as long as its function says,
 *            and never past the `_free` of its lender.
 * Threads    Any thread may make any call. Calls that take an object as const may run at once. One
 *            that takes it as non-const, as `_free` does, must be the only call on that object.
 * Time       Times are microseconds since 1970-01-01T00:00:00Z. Durations and timeouts are
 *            microseconds too, and a timeout of 0 does not wait.
 * Growth     No function, constant or struct here will change. Set `reserved` fields to zero, and
 *            expect constants, error codes among them, that you do not know.
 *
 * SPDX-License-Identifier: Apache-2.0 */

#ifndef HEADWATER_H
#define HEADWATER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Version and text ------------------------------------------------------------------------ */

/* major * 1000000 + minor * 1000 + patch: of this header, and of the library that is running. */
#define HEADWATER_VERSION 2000
uint32_t headwater_version(void);

/* UTF-8 text, or bytes where a function says so. No zero ends it; `data` may be NULL if empty. */
typedef struct headwater_text {
  const char* data;
  size_t size;
} headwater_text;

/* Make text of a string literal, in C: as an expression, and in the initializer of a static. */
#define HEADWATER_LITERAL(literal) ((headwater_text){"" literal, sizeof(literal) - 1})
#define HEADWATER_LITERAL_INIT(literal) \
  { "" literal, sizeof(literal) - 1 }

#define HEADWATER_NO_TIME INT64_MIN /* of a lookup table's row, or a watermark not yet set */
#define HEADWATER_FOREVER (-1)      /* as a timeout */

/* ---- Errors ---------------------------------------------------------------------------------- */

typedef uint32_t headwater_code;
#define HEADWATER_INVALID_ARGUMENT 1
#define HEADWATER_OUT_OF_ORDER 2 /* the call is not allowed now */
#define HEADWATER_UNKNOWN_OPTION 3
#define HEADWATER_INVALID_OPTION 4
#define HEADWATER_INVALID_SQL 5 /* the message gives line and column, and points with a caret */
#define HEADWATER_NOT_FOUND 6
#define HEADWATER_LIMIT 7         /* `memory_limit`, or a fixed limit that the message states */
#define HEADWATER_OUT_OF_MEMORY 8 /* the system's; or one call went far past `memory_limit` */
#define HEADWATER_IO 9
#define HEADWATER_CORRUPT 10 /* bytes from the wire or the disk are not what they must be */
#define HEADWATER_CANCELLED 11
#define HEADWATER_UNSUPPORTED 12
#define HEADWATER_INTERNAL 13

typedef struct headwater_error headwater_error;

/* Zero for NULL. */
headwater_code headwater_error_code(const headwater_error* error);
/* Borrowed from the error. A zero byte follows this text, so `data` can go to printf. */
headwater_text headwater_error_message(const headwater_error* error);
void headwater_error_free(headwater_error* error);

/* ---- Logging --------------------------------------------------------------------------------- */

typedef uint32_t headwater_log_level;
#define HEADWATER_LOG_ERROR 1   /* something has stopped, and a later call will report it */
#define HEADWATER_LOG_WARNING 2 /* something was left out or refused, and the work goes on */
#define HEADWATER_LOG_INFO 3

/* Hears of what no call can return at once, such as a subscriber that was refused. */
typedef struct headwater_logger {
  size_t size; /* sizeof(headwater_logger), so that later releases can add fields after these */
  uintptr_t context;
  /* Runs on any thread, the library's own too, but never on two at once. It must not call the
   * library. The message is for people, and is borrowed until it returns. */
  void (*log)(uintptr_t context, headwater_log_level level, headwater_text message);
  /* Runs once, when the logger is replaced or setting it fails. May be NULL. */
  void (*finalize)(uintptr_t context);
} headwater_logger;

/* Replaces the one logger of the process. With NULL, as at the start, nothing is logged. */
headwater_error* headwater_set_logger(const headwater_logger* logger);

/* ---- Rows ------------------------------------------------------------------------------------ */

typedef uint32_t headwater_type;
#define HEADWATER_NULL 0 /* of a value, never of a column */
#define HEADWATER_BOOLEAN 1
#define HEADWATER_BIGINT 2
#define HEADWATER_DOUBLE 3
#define HEADWATER_TEXT 4
#define HEADWATER_BYTEA 5
#define HEADWATER_TIMESTAMP 6
#define HEADWATER_DECIMAL 7 /* its cells are text, such as -12.50 */

/* One cell. Only the field that its type names is read. */
typedef struct headwater_value {
  headwater_type type;
  uint32_t reserved;
  int64_t integer;     /* BOOLEAN (0 or 1), BIGINT, TIMESTAMP */
  double real;         /* DOUBLE */
  headwater_text text; /* TEXT, BYTEA, DECIMAL */
} headwater_value;

/* The cells of one column, for every row of a batch. */
typedef struct headwater_column {
  headwater_type type;
  uint32_t reserved;
  const void* values;      /* uint8_t (0 or 1), int64_t or double cells; or all the cells' bytes */
  const uint32_t* offsets; /* TEXT, BYTEA, DECIMAL: cell i is bytes offsets[i] to offsets[i + 1] */
  const uint8_t* nulls;    /* a byte per row, nonzero where the cell is NULL; or NULL if none is */
} headwater_column;

typedef struct headwater_batch {
  size_t row_count;
  size_t column_count;
  const headwater_column* columns; /* in the stream's order */
  const uint64_t* numbers;         /* each row's number; or NULL to count on from the last */
} headwater_batch;

typedef struct headwater_field {
  headwater_text name;
  headwater_type type;
  uint32_t reserved; /* HEADWATER_DIGITS(p, s) for a DECIMAL(p, s), else 0 */
} headwater_field;

#define HEADWATER_DIGITS(precision, scale) ((precision)*256U + (scale))
#define HEADWATER_PRECISION(field) ((field).reserved / 256U)
#define HEADWATER_SCALE(field) ((field).reserved % 256U)

typedef uint32_t headwater_stream_kind;
#define HEADWATER_TABLE 1  /* its rows are inputs; a lookup table has no time column */
#define HEADWATER_VIEW 2   /* its rows are steps on the way to results */
#define HEADWATER_OUTPUT 3 /* a view whose rows are results too */

typedef struct headwater_stream {
  headwater_text name;
  const headwater_field* columns;
  size_t column_count;
  headwater_stream_kind kind;
  int32_t time_column; /* a table's event time, else -1 */
} headwater_stream;

/* Written `readings:42`, or `readings.3:42` outside partition 0. Unique within a run. */
typedef struct headwater_id {
  const headwater_stream* stream;
  uint64_t number;
  uint32_t partition;
  uint32_t reserved;
} headwater_id;

/* An input, a step or a result. A step's number is its place in `steps`, counted from 1. */
typedef struct headwater_row {
  headwater_id id;
  int64_t time;
  const headwater_value* values;              /* one for each column of id.stream */
  const struct headwater_row* const* parents; /* steps, then inputs, of the same explanation */
  size_t parent_count;
} headwater_row;

/* ---- Explanations ---------------------------------------------------------------------------- */

/* A result and all its ancestors, each once. It is an immutable copy: any thread may read it, also
 * after its maker is freed, and keeping it keeps nothing else alive. */
typedef struct headwater_explanation {
  const headwater_row* result;
  const headwater_row* steps; /* each comes after every step that it is a parent of */
  size_t step_count;
  const headwater_row* inputs; /* by stream, partition and number */
  size_t input_count;
} headwater_explanation;

void headwater_explanation_free(headwater_explanation* explanation);

/* ---- Options --------------------------------------------------------------------------------- */

/* Named settings. The call that takes them, for which NULL means the defaults, refuses names that
 * it does not know with HEADWATER_UNKNOWN_OPTION, and values that do not fit with
 * HEADWATER_INVALID_OPTION. Any value may be given as text: "true", "4096", "64MiB", "10 seconds".
 * Setting a name again replaces its value. */
typedef struct headwater_options headwater_options;

headwater_error* headwater_options_new(headwater_options** options);
headwater_error* headwater_options_set_text(headwater_options* options, headwater_text name,
                                            headwater_text value);
headwater_error* headwater_options_set_integer(headwater_options* options, headwater_text name,
                                               int64_t value);
headwater_error* headwater_options_set_double(headwater_options* options, headwater_text name,
                                              double value);
void headwater_options_free(headwater_options* options);

/* ---- Your functions in SQL ------------------------------------------------------------------- */

typedef uint32_t headwater_function_kind;
#define HEADWATER_SCALAR 1    /* gets many rows, and returns a cell for each */
#define HEADWATER_AGGREGATE 2 /* gets a group's rows when its window closes; returns one cell */

typedef struct headwater_call headwater_call;

typedef struct headwater_function {
  size_t size; /* sizeof(headwater_function), so that later releases can add fields after these */
  headwater_text name;
  headwater_function_kind kind;
  headwater_type result_type;
  const headwater_type* argument_types;
  size_t argument_count;
  uintptr_t context;
  /* Runs inside a call on a pipeline, on that thread, and must not use that pipeline. It ends with
   * headwater_call_return or headwater_call_fail. Both pointers are borrowed until it returns.
   * It must depend on its arguments alone: a scalar that fails is tried again on fewer rows, so
   * that only the rows it cannot take are rejected. */
  void (*call)(uintptr_t context, const headwater_batch* arguments, headwater_call* call);
  /* Runs once, on any thread, when the options and their pipelines are all freed, or when adding
   * the function fails. May be NULL. */
  void (*finalize)(uintptr_t context);
} headwater_function;

/* Offers the function to the pipelines that are opened with these options. */
headwater_error* headwater_options_add_function(headwater_options* options,
                                                const headwater_function* function);
/* These two are for the function's `call` alone, and copy what they are given. An answer of the
 * wrong type or length fails the call, and a failed call rejects its rows. */
void headwater_call_return(headwater_call* call, const headwater_column* result, size_t row_count);
void headwater_call_fail(headwater_call* call, headwater_text message);

/* ---- Feeds ----------------------------------------------------------------------------------- */

/* Where one pipeline or tracker sends its live graph, as Cap'n Proto frames. Attach outlets before
 * the first row; later is HEADWATER_OUT_OF_ORDER. A socket or file that fails is HEADWATER_IO.
 * Every call on a feed but its `_free` may be made from any thread at any time. docs/feed.md lists
 * the options. */
typedef struct headwater_feed headwater_feed;

headwater_error* headwater_feed_new(const headwater_options* options, headwater_feed** feed);
/* The outlets stop when the feed's pipeline or tracker is freed too. */
void headwater_feed_free(headwater_feed* feed);

/* Serves subscribers at a ZeroMQ endpoint, each at its own pace. `bound`, which may be NULL, gets
 * the endpoint with any wildcard port filled in, borrowed from the feed. */
headwater_error* headwater_feed_serve(headwater_feed* feed, headwater_text endpoint,
                                      const headwater_options* options, headwater_text* bound);
/* Sends frames on a plain PUB socket, which drops what a subscriber cannot take. */
headwater_error* headwater_feed_publish(headwater_feed* feed, headwater_text endpoint,
                                        const headwater_options* options, headwater_text* bound);
/* Writes every frame to a journal before a subscriber sees it. `notice`, which may be NULL, says
 * what had to be repaired on opening, and is borrowed from the feed. */
headwater_error* headwater_feed_journal(headwater_feed* feed, headwater_text directory,
                                        const headwater_options* options, headwater_text* notice);
/* Gives the feed an existing journal to serve, in place of a pipeline or tracker. A feed that has
 * one of those, or a journal, is HEADWATER_OUT_OF_ORDER. */
headwater_error* headwater_feed_replay(headwater_feed* feed, headwater_text directory,
                                       const headwater_options* options);
/* The id of the run that it produces, borrowed from the feed. A result's id is unique only within
 * its run. Ask after attaching the journal, through which a restored pipeline keeps its run. */
headwater_error* headwater_feed_run(headwater_feed* feed, headwater_text* run);

/* Waits until `count` subscribers are being served. `reached` is 0 after a timeout. */
headwater_error* headwater_feed_wait_for_subscribers(headwater_feed* feed, size_t count,
                                                     int64_t timeout, uint8_t* reached);
/* Waits until all frames so far are synced to the journal and taken by the subscribers that are
 * being served, and reports an outlet's failure. `reached` is 0 after a timeout. */
headwater_error* headwater_feed_drain(headwater_feed* feed, int64_t timeout, uint8_t* reached);
/* Ends all waiting for subscribers, now and later, with HEADWATER_CANCELLED. */
void headwater_feed_cancel(headwater_feed* feed);

/* Makes a key pair for the `secret_key`, `server_key` and `allowed_keys` options. Each buffer gets
 * 40 characters and a zero. */
#define HEADWATER_KEY_SIZE 41
headwater_error* headwater_keygen(char* public_key, char* secret_key);

/* ---- Pipelines ------------------------------------------------------------------------------- */

/* A running query. It works inside your calls and has no thread of its own. A name that the query
 * lacks is HEADWATER_NOT_FOUND, and a row for a closed source HEADWATER_OUT_OF_ORDER. With a feed,
 * a call may wait for its outlets, and gives their failure: HEADWATER_IO or HEADWATER_CANCELLED.
 * After a call fails with HEADWATER_OUT_OF_MEMORY, HEADWATER_IO or HEADWATER_INTERNAL, the pipeline
 * can only be freed. */
typedef struct headwater_pipeline headwater_pipeline;

/* A query that cannot be run is HEADWATER_INVALID_SQL. `feed` may be NULL, and remains yours; one
 * that has had a pipeline or tracker is HEADWATER_OUT_OF_ORDER. Options:
 *   provenance       "off", "backward" or "forward"; by default forward with a feed, else backward
 *   memory_limit     bytes of state, ancestry and what you have not pulled; 0, the default, is none
 *   keep_results     false if only the feed needs them and you will not pull any
 *   keep_rejections  false if counts are enough and you will not pull any */
headwater_error* headwater_pipeline_open(headwater_text sql, const headwater_options* options,
                                         headwater_feed* feed, headwater_pipeline** pipeline);
/* Without headwater_pipeline_finish, open windows are dropped and the feed gets no `end`. */
void headwater_pipeline_free(headwater_pipeline* pipeline);

/* The query's tables and views, from 0 until it returns NULL. Borrowed from the pipeline. */
const headwater_stream* headwater_pipeline_stream(const headwater_pipeline* pipeline, size_t index);
/* An option of CREATE TABLE, or its default, as text borrowed from the pipeline. A name that tables
 * do not have is HEADWATER_UNKNOWN_OPTION. */
headwater_error* headwater_pipeline_table_option(const headwater_pipeline* pipeline,
                                                 headwater_text table, headwater_text name,
                                                 headwater_text* value);
/* The operators and how long each holds its rows, for people. Borrowed from the pipeline. */
headwater_text headwater_pipeline_plan(const headwater_pipeline* pipeline);
/* Warnings about SQL that runs but may not mean what it says, from 0 until it returns empty text.
 * Each has a line, a column and a caret, as an error has. Borrowed from the pipeline. */
headwater_text headwater_pipeline_warning(const headwater_pipeline* pipeline, size_t index);

/* Names a partition of a table, with its own row numbers and watermark, or a tracker's view. It
 * means something only to the pipeline or tracker that gave it, and is not freed. */
typedef uint32_t headwater_source;

/* Open all of a table's partitions before its first row, or time may pass the later ones by.
 * Lookup tables must be pushed and closed before a row of any other table. Opening a partition
 * twice, or after its table has ended, is HEADWATER_OUT_OF_ORDER. */
headwater_error* headwater_pipeline_open_source(headwater_pipeline* pipeline, headwater_text table,
                                                uint32_t partition, headwater_source* source);

/* Offers rows. Late, future and malformed ones are taken too, and become rejections. At the memory
 * limit, `taken` falls short if pulling would make room: pull, then offer the rest. If it would
 * not, the call fails with HEADWATER_LIMIT; `taken` still counts, and the pipeline stays usable.
 * With a NULL `taken`, falling short is that error too. Numbers that you give may come in any
 * order. With provenance on, a row whose number is that of one still held is malformed. */
headwater_error* headwater_pipeline_push(headwater_pipeline* pipeline, headwater_source source,
                                         const headwater_batch* batch, size_t* taken);

/* Keeps the cells of a batch that you have handed over. */
typedef struct headwater_owner {
  size_t size; /* sizeof(headwater_owner), so that later releases can add fields after these */
  uintptr_t context;
  /* Runs once, whether or not the push succeeds: inside it, or inside a later call on the pipeline
   * such as its `_free`. It must not use that pipeline. May be NULL. */
  void (*finalize)(uintptr_t context);
} headwater_owner;

/* As headwater_pipeline_push, but cheaper with provenance on: the pipeline may keep the batch's
 * `values`, `offsets` and `nulls` instead of a copy, so they must not change until `finalize`. The
 * structs and `numbers` are only used during the call. To be able to offer the rest after `taken`
 * falls short, count references to the cells yourself. Batches of 1,024 to 4,096 rows suit best. */
headwater_error* headwater_pipeline_push_owned(headwater_pipeline* pipeline,
                                               headwater_source source,
                                               const headwater_batch* batch,
                                               const headwater_owner* owner, size_t* taken);

/* Offers one row. At the memory limit it fails with HEADWATER_LIMIT, and the row is not taken. */
headwater_error* headwater_pipeline_push_row(headwater_pipeline* pipeline, headwater_source source,
                                             const headwater_value* values, size_t value_count);
/* Accounts for a row that you could not read. `number` may be NULL to count on from the last.
 * While unpulled rejections fill `memory_limit`, it fails with HEADWATER_LIMIT and is not counted.
 */
headwater_error* headwater_pipeline_push_malformed(headwater_pipeline* pipeline,
                                                   headwater_source source, const uint64_t* number,
                                                   headwater_text message);

/* Promises that the source has no more rows before `watermark`. */
headwater_error* headwater_pipeline_advance(headwater_pipeline* pipeline, headwater_source source,
                                            int64_t watermark);
/* Stops the source from holding time back, until its next row. */
headwater_error* headwater_pipeline_idle(headwater_pipeline* pipeline, headwater_source source);
/* Promises that the source has no more rows. A table ends with its last open source. Closing it
 * again, or pushing it an empty batch, does nothing. */
headwater_error* headwater_pipeline_close_source(headwater_pipeline* pipeline,
                                                 headwater_source source);
/* Ends every table, which closes every window. Pull the last results afterwards. */
headwater_error* headwater_pipeline_finish(headwater_pipeline* pipeline);

/* Runs the timers; `wait`, which may be NULL, gets the time until the next, or HEADWATER_FOREVER.
 * It also tells the pipeline that sources not pushed since the last poll had nothing to read, and
 * only that counts towards `idle_timeout`. Push an empty batch for one that you are holding up. */
headwater_error* headwater_pipeline_poll(headwater_pipeline* pipeline, int64_t* wait);
/* Replaces the host's clock, for `max_future` and the timers. It stands until you set it again. */
headwater_error* headwater_pipeline_set_clock(headwater_pipeline* pipeline, int64_t now);

/* Some results of one view. batch.numbers holds their numbers. */
typedef struct headwater_results {
  const headwater_stream* view;
  const int64_t* times;
  headwater_batch batch;
} headwater_results;

/* Gives the next results, borrowed until the next pull, or NULL if there are none for now. */
headwater_error* headwater_pipeline_pull(headwater_pipeline* pipeline,
                                         const headwater_results** results);
/* Explains one row of the results that were pulled last. If there were none, or provenance is off,
 * it is HEADWATER_OUT_OF_ORDER. */
headwater_error* headwater_pipeline_why(headwater_pipeline* pipeline, size_t row,
                                        headwater_explanation** explanation);

typedef uint32_t headwater_reason;
#define HEADWATER_REASON_LATE 1
#define HEADWATER_REASON_FUTURE 2
#define HEADWATER_REASON_MALFORMED 3
#define HEADWATER_REASON_ERROR 4 /* an expression or function failed on it */

typedef struct headwater_rejection {
  headwater_reason reason;
  uint32_t reserved;
  const headwater_stream* stream; /* the table or view that rejected it */
  /* The row itself, or the inputs of a step. With provenance off, a step has none. */
  const headwater_id* inputs;
  size_t input_count;
  int64_t time;
  headwater_text message;
  int64_t lateness;      /* LATE: the `lateness` that would have taken the row */
  headwater_id moved_by; /* LATE: the row that moved the watermark; no stream if no row did */
} headwater_rejection;

/* Gives the rejections since the last such call, borrowed until the next. */
headwater_error* headwater_pipeline_pull_rejections(headwater_pipeline* pipeline,
                                                    const headwater_rejection** rejections,
                                                    size_t* count);
/* Gives the table's row that was rejected, for one of the rejections that were pulled last. It is
 * borrowed until the next such call or pull of rejections. `row` is NULL if you gave no cells, or
 * if the row was too large or a step. A TEXT cell that is not UTF-8 comes as BYTEA. */
headwater_error* headwater_pipeline_rejected_row(headwater_pipeline* pipeline, size_t index,
                                                 const headwater_row** row);

typedef uint32_t headwater_stat;
#define HEADWATER_ROWS_IN 1
#define HEADWATER_ROWS_OUT 2
#define HEADWATER_ROWS_REJECTED 3
#define HEADWATER_BYTES_HELD 4
#define HEADWATER_WATERMARK 5         /* INT64_MAX once the stream has ended */
#define HEADWATER_LAGGING_PARTITION 6 /* of a table: the one that holds time back, else -1 */
#define HEADWATER_REPLAYING 7 /* 1 until a restored pipeline has caught up with its journal */
#define HEADWATER_REJECTED_LATE 8
#define HEADWATER_REJECTED_FUTURE 9
#define HEADWATER_REJECTED_MALFORMED 10
#define HEADWATER_REJECTED_ERROR 11
#define HEADWATER_RESULTS 12       /* of an output */
#define HEADWATER_LIVE_INPUTS 13   /* of a feed: those that it has announced and not expired */
#define HEADWATER_JOURNAL_BYTES 14 /* of a feed: its journal's segments, of all runs */
#define HEADWATER_SUBSCRIBERS 15   /* of a feed: those that are being served */
#define HEADWATER_NOTED_AT 16      /* of a run in a journal: when its figures last changed */
#define HEADWATER_TRIMMED 17       /* of a run in a journal: 1 if retention has deleted its start */

/* One figure of a table or view as it stands, or of the whole if `stream` is empty. A figure that
 * it does not have is HEADWATER_NOT_FOUND. docs/metrics.md says which has which. */
headwater_error* headwater_pipeline_stat(const headwater_pipeline* pipeline, headwater_text stream,
                                         headwater_stat stat, int64_t* value);
/* The same for a feed, which also has the figures of its pipeline or tracker, and never waits for
 * a call on that. A pipeline's HEADWATER_BYTES_HELD is kept current by headwater_pipeline_poll. */
headwater_error* headwater_feed_stat(headwater_feed* feed, headwater_text stream,
                                     headwater_stat stat, int64_t* value);
/* The earliest input that a table still stores, or that a view's operators can still reach.
 * If there is none, id->stream is NULL. The stream is borrowed from the pipeline. */
headwater_error* headwater_pipeline_oldest_input(headwater_pipeline* pipeline,
                                                 headwater_text stream, headwater_id* id,
                                                 int64_t* time);

/* All that a pipeline or tracker needs to go on after a restart. Store the bytes atomically. */
typedef struct headwater_checkpoint {
  headwater_text bytes;
} headwater_checkpoint;

void headwater_checkpoint_free(headwater_checkpoint* checkpoint);

/* `positions` is any bytes that tell you where to read on from. With a journal, save once before
 * the first row, and store each checkpoint before you save the next. `checkpoint` is NULL until a
 * restored pipeline has caught up, and while the memory limit makes it wait for you to pull. */
headwater_error* headwater_pipeline_save(headwater_pipeline* pipeline, headwater_text positions,
                                         headwater_checkpoint** checkpoint);
/* The first call on a pipeline that was opened with the same SQL; attach its feed's outlets after
 * it, the journal first. `positions` is borrowed from the pipeline. Then open the sources again,
 * and give each the rows that followed the checkpoint, in any batches and any interleaving. If the
 * feed has the old run's journal, the pipeline first replays that run, and the feed repeats
 * nothing. Results and rejections that you pulled after the feed's last event come again, results
 * with the same ids. Bytes that are damaged are HEADWATER_CORRUPT, those of a later release
 * HEADWATER_UNSUPPORTED, and those of another query HEADWATER_INVALID_ARGUMENT. */
headwater_error* headwater_pipeline_restore(headwater_pipeline* pipeline, headwater_text checkpoint,
                                            headwater_text* positions);
/* Says that a source cannot give the rows that followed the checkpoint, and has the feed say which
 * times may be missing. Call it once the journal is attached, before any row. Numbering goes on
 * past the lost rows: `last_number`, which may be NULL, gets the last that was used. */
headwater_error* headwater_pipeline_skip(headwater_pipeline* pipeline, headwater_source source,
                                         uint64_t* last_number);

/* Batches in the Arrow C Data Interface: a struct array whose children are matched by name. */
struct ArrowSchema;
struct ArrowArray;

/* As headwater_pipeline_push. The schema and the array remain yours to release. */
headwater_error* headwater_pipeline_push_arrow(headwater_pipeline* pipeline,
                                               headwater_source source,
                                               const struct ArrowSchema* schema,
                                               const struct ArrowArray* array, size_t* taken);
/* Copies the results' columns. The schema and the array become yours to release. */
headwater_error* headwater_results_to_arrow(const headwater_results* results,
                                            struct ArrowSchema* schema, struct ArrowArray* array);
/* As headwater_pipeline_why, for `count` rows at once. The schema and the array become yours to
 * release. The array has a row for each result, and all arrays of one view have the same schema:
 *   number, time, row  the result; `row` is a struct of its columns
 *   inputs             a struct with a list for each table of the query. An item has `position`,
 *                      `partition`, `number` and `row`
 *   steps              a struct with a list for each view. An item has `position`, `time`, `row`,
 *                      `parent_steps` and `parent_inputs`
 *   parent_steps, parent_inputs  lists of positions, which count from 0 in each result's `steps`
 *                      and `inputs`, as in a headwater_explanation */
headwater_error* headwater_pipeline_why_arrow(headwater_pipeline* pipeline, size_t first_row,
                                              size_t count, struct ArrowSchema* schema,
                                              struct ArrowArray* array);

/* ---- Trackers -------------------------------------------------------------------------------- */

/* Provenance for your own operators. Every call on a tracker but its `_free` may be made from any
 * thread at any time. A `_batch` call does the work of many single calls, for all rows or none.
 * Where a call puts its handles must not be where it reads their parents. Parents remain yours.
 * Once its feed has failed, each emit, advance and finish gives that error. */
typedef struct headwater_tracker headwater_tracker;

/* The ancestry of one of your values. Zero is none: every call accepts it, and with provenance off
 * every handle is zero. Release each handle that you get, and once more for each retain. Any thread
 * may do either, also after the tracker is freed. Other trackers refuse the handle. */
typedef uintptr_t headwater_handle;

void headwater_handle_retain(headwater_handle handle);
void headwater_handle_retain_batch(const headwater_handle* handles, size_t count);
/* Inputs that no handle reaches any more expire, and the feed is told before the call returns. If
 * that fails, the tracker's next emit, advance or finish reports it. */
void headwater_handle_release(headwater_handle handle);
void headwater_handle_release_batch(const headwater_handle* handles, size_t count);

/* `feed` is as for a pipeline. Options:
 *   provenance  as for a pipeline
 *   horizon     an imported input may come again until the watermark is more than this far past
 *               its time, and cannot expire before; by default, until the tracker finishes */
headwater_error* headwater_tracker_open(const headwater_options* options, headwater_feed* feed,
                                        headwater_tracker** tracker);
/* Without headwater_tracker_finish, the feed gets no `end`. */
void headwater_tracker_free(headwater_tracker* tracker);

/* Declares a partition of a table, or a view, whose `partition` must be 0. A name has no '.' or
 * ':'. Declaring it again, with the same kind and columns, gives the same source. None is 0. */
headwater_error* headwater_tracker_declare(headwater_tracker* tracker,
                                           const headwater_stream* stream, uint32_t partition,
                                           headwater_source* source);

/* Makes a handle for a row of a table. `number` may be NULL to count on from the last. A malformed
 * row is an error, and uses up no number; so is a number whose input some handle still reaches. */
headwater_error* headwater_tracker_input(headwater_tracker* tracker, headwater_source table,
                                         const uint64_t* number, const headwater_value* values,
                                         size_t value_count, headwater_handle* handle);
headwater_error* headwater_tracker_input_batch(headwater_tracker* tracker, headwater_source table,
                                               const headwater_batch* batch,
                                               headwater_handle* handles);

#define HEADWATER_NO_STEP 0 /* as a view: explanations skip the row, so its time is not read */

/* Makes a handle that reaches all the parents, and records a step of a HEADWATER_VIEW. A map or a
 * filter needs no call: pass the parent's handle on. */
headwater_error* headwater_tracker_derive(headwater_tracker* tracker, headwater_source view,
                                          int64_t time, const headwater_value* values,
                                          size_t value_count, const headwater_handle* parents,
                                          size_t parent_count, headwater_handle* handle);
/* Row i has parents offsets[i] up to offsets[i + 1], or just parent i if `offsets` is NULL. With
 * HEADWATER_NO_STEP the batch has no columns and `times` may be NULL. batch->numbers is NULL. */
headwater_error* headwater_tracker_derive_batch(headwater_tracker* tracker, headwater_source view,
                                                const int64_t* times, const headwater_batch* batch,
                                                const headwater_handle* parents,
                                                const uint32_t* offsets, headwater_handle* handles);

/* Derives a row of a HEADWATER_OUTPUT, numbers it, and sends it to the feed as a result. A time
 * before the watermark is HEADWATER_OUT_OF_ORDER. `number` and `handle` may be NULL. */
headwater_error* headwater_tracker_emit(headwater_tracker* tracker, headwater_source output,
                                        int64_t time, const headwater_value* values,
                                        size_t value_count, const headwater_handle* parents,
                                        size_t parent_count, uint64_t* number,
                                        headwater_handle* handle);
/* The results are numbered in a row, from `first_number`. It and `handles` may be NULL. */
headwater_error* headwater_tracker_emit_batch(headwater_tracker* tracker, headwater_source output,
                                              const int64_t* times, const headwater_batch* batch,
                                              const headwater_handle* parents,
                                              const uint32_t* offsets, uint64_t* first_number,
                                              headwater_handle* handles);

/* Explains the handle of a result, or of a step, which is given the number 0. With provenance off
 * it is HEADWATER_OUT_OF_ORDER. */
headwater_error* headwater_tracker_why(headwater_tracker* tracker, headwater_handle handle,
                                       headwater_explanation** explanation);

/* Promises that every result before `watermark` has been emitted. It never goes back. */
headwater_error* headwater_tracker_advance(headwater_tracker* tracker, int64_t watermark);
/* Expires every input and ends the feed. `leaked`, which may be NULL, gets the number of handles
 * not yet released, those in groups too. They can still be explained and exported, but any call
 * that would make another is HEADWATER_OUT_OF_ORDER. */
headwater_error* headwater_tracker_finish(headwater_tracker* tracker, uint64_t* leaked);
/* As headwater_pipeline_stat. */
headwater_error* headwater_tracker_stat(headwater_tracker* tracker, headwater_text stream,
                                        headwater_stat stat, int64_t* value);

/* The handles of an open window, pane or session, all of one tracker, which it may outlive. Unlike
 * the tracker, it needs one caller at a time. */
typedef struct headwater_group headwater_group;

headwater_error* headwater_group_new(headwater_group** group);
/* Releases the handles in it. */
void headwater_group_free(headwater_group* group);

/* TAKES the handle, even if the call fails: retain it first to go on using it. */
headwater_error* headwater_group_collect(headwater_group* group, headwater_handle handle);
/* Handle i goes to group i. A group may be named many times. It TAKES all the handles too. */
headwater_error* headwater_group_collect_batch(headwater_group* const* groups,
                                               const headwater_handle* handles, size_t count);
/* Moves every handle of `other` to `group`, as when two sessions meet. */
headwater_error* headwater_group_merge(headwater_group* group, headwater_group* other);

/* Trades the group's handles for one that reaches them all, and which any number of overlapping
 * windows can have as a parent. The group is left empty, to be used again. */
headwater_error* headwater_tracker_seal(headwater_tracker* tracker, headwater_group* group,
                                        headwater_handle* handle);
headwater_error* headwater_tracker_seal_batch(headwater_tracker* tracker,
                                              headwater_group* const* groups, size_t count,
                                              headwater_handle* handles);

/* The steps and inputs behind some handles, as Cap'n Proto frames that need nothing else. */
typedef struct headwater_ancestry {
  headwater_text bytes;
} headwater_ancestry;

void headwater_ancestry_free(headwater_ancestry* ancestry);

/* The handles remain yours. */
headwater_error* headwater_tracker_export(headwater_tracker* tracker,
                                          const headwater_handle* handles, size_t count,
                                          headwater_ancestry** ancestry);
/* Makes a handle for each of the `count` that were exported. The bytes need not be trusted: bad
 * ones are HEADWATER_CORRUPT. Streams are matched by name, or added, and must agree in their
 * columns. Inputs keep their ids, so give each exporter its own partition. With a feed, an input
 * that is past the horizon and no longer held is HEADWATER_OUT_OF_ORDER, as it may have expired. */
headwater_error* headwater_tracker_import(headwater_tracker* tracker, headwater_text bytes,
                                          size_t count, headwater_handle* handles);

/* Saves the streams, their numbering, the feed's position and the ancestry of these handles, which
 * remain yours. Give every handle that you hold; for a group, seal it and collect the handle again.
 * Nothing else may use the tracker or its handles meanwhile. `positions`, and the rules for a
 * journal, are as for headwater_pipeline_save. */
headwater_error* headwater_tracker_save(headwater_tracker* tracker, const headwater_handle* handles,
                                        size_t count, headwater_text positions,
                                        headwater_checkpoint** checkpoint);
/* The first call on a tracker; attach its feed's outlets right after it, the journal first. The
 * handles come in the order of the save, and are yours to release. Their array and `positions` are
 * borrowed from the tracker. Declaring a stream again gives its old source. Then do again what you
 * did after the save, with new streams, and each output's results, in the same order: a feed that
 * has the old run's journal repeats nothing. Errors are as for headwater_pipeline_restore. */
headwater_error* headwater_tracker_restore(headwater_tracker* tracker, headwater_text checkpoint,
                                           const headwater_handle** handles, size_t* count,
                                           headwater_text* positions);
/* Has the feed say that rows of a table's partition, or results of an output, may have been lost.
 * `from` and `to` bound their times, inclusive, and are HEADWATER_NO_TIME if not known. */
headwater_error* headwater_tracker_missing(headwater_tracker* tracker, headwater_source source,
                                           int64_t from, int64_t to);

/* ---- Readers --------------------------------------------------------------------------------- */

typedef uint32_t headwater_event_kind;
#define HEADWATER_EVENT_STREAM 1    /* stream: comes before any of its rows */
#define HEADWATER_EVENT_INPUTS 2    /* rows: each comes once, before the first result it causes */
#define HEADWATER_EVENT_RESULT 3    /* explanation */
#define HEADWATER_EVENT_EXPIRED 4   /* rows: these inputs can cause nothing more */
#define HEADWATER_EVENT_WATERMARK 5 /* time: every earlier result has been sent */
#define HEADWATER_EVENT_REJECTED 6  /* stream, reason, count: so many rows in all were left out */
#define HEADWATER_EVENT_SNAPSHOT 7  /* rows: these, and no others, are the live inputs */
#define HEADWATER_EVENT_END 8       /* the run finished, and every input has expired */
#define HEADWATER_EVENT_GAP 9       /* message, count: frames were missed, 0 if uncounted */
/* stream, partition, time, end_time: rows or results with these times may have been lost. A bound
 * that is not known is HEADWATER_NO_TIME; a later event with the same `time` gives `end_time`. */
#define HEADWATER_EVENT_MISSING 10
#define HEADWATER_EVENT_PREDECESSOR 11 /* predecessor: that run's live inputs are void */
/* message, time: the run goes on with this SQL, from this watermark or HEADWATER_NO_TIME. After it
 * an input that had expired may come again, and a stream's name may come with other columns. */
#define HEADWATER_EVENT_CHANGED 12

/* Fields that its kind does not name are zero. */
typedef struct headwater_event {
  headwater_event_kind kind;
  headwater_reason reason;
  headwater_text run; /* the run's random id, as 32 hexadecimal digits */
  const headwater_stream* stream;
  const headwater_row* rows;
  size_t row_count;
  const headwater_explanation* explanation;
  int64_t time;
  uint64_t count;
  headwater_text message;
  int64_t end_time;
  uint32_t partition;
  uint32_t reserved;
  headwater_text predecessor; /* the id of the run that this one follows */
  uint64_t reserved_words[4];
} headwater_event;

/* Follows a feed. It never gives a result whose inputs it has not given. Reading fails with
 * HEADWATER_CORRUPT at a malformed frame, and can then go on; with HEADWATER_NOT_FOUND if the
 * option `run` names none; and with HEADWATER_IO if a file or socket fails, or a journal's writer
 * went without an `end`. After HEADWATER_OUT_OF_MEMORY it can only be freed. docs/feed.md lists the
 * options. */
typedef struct headwater_reader headwater_reader;

/* `address` is a ZeroMQ endpoint that serves (or, with the option `published`, publishes) a feed,
 * or a journal's directory. It need not exist yet. */
headwater_error* headwater_reader_open(headwater_text address, const headwater_options* options,
                                       headwater_reader** reader);
/* Follows a feed in this process. It is an outlet, and keeps each frame until you read it. */
headwater_error* headwater_reader_attach(headwater_feed* feed, const headwater_options* options,
                                         headwater_reader** reader);
/* Decodes the frames that you carry over your own bus and give to headwater_reader_put_frame. */
headwater_error* headwater_reader_new(const headwater_options* options, headwater_reader** reader);
void headwater_reader_free(headwater_reader* reader);

/* Gives the next events, borrowed until the reader's next call; none after a timeout. */
headwater_error* headwater_reader_next(headwater_reader* reader, int64_t timeout,
                                       const headwater_event** events, size_t* count);

typedef struct headwater_frame {
  headwater_text bytes; /* under 512 KiB; empty after a timeout */
  headwater_text run;
  uint64_t sequence;
  uint8_t is_snapshot; /* it restates what came before frame `sequence`, and uses up no number */
  uint8_t is_end;
  uint8_t reserved[6];
} headwater_frame;

/* Gives the next frame undecoded, borrowed until the reader's next call. A reader gives either
 * frames or events: asking for the other is HEADWATER_OUT_OF_ORDER. */
headwater_error* headwater_reader_next_frame(headwater_reader* reader, int64_t timeout,
                                             headwater_frame* frame);
/* Only for a reader of headwater_reader_new, which never waits. Repeated frames are dropped, and
 * missing ones become a gap. Bytes that are no frame are HEADWATER_CORRUPT. */
headwater_error* headwater_reader_put_frame(headwater_reader* reader, headwater_text bytes);

/* A descriptor for an event loop, borrowed from the reader. When it is readable, read with a
 * timeout of 0 until nothing comes. */
headwater_error* headwater_reader_descriptor(headwater_reader* reader, int* descriptor);
/* Ends all reading, now and later, with HEADWATER_CANCELLED. Any thread may call it at any time. */
void headwater_reader_cancel(headwater_reader* reader);

/* ---- Journals -------------------------------------------------------------------------------- */

/* Looks results and inputs up in a journal's directory. Each call sees all that has been written so
 * far. An id is text, such as "alerts:7". For one that the journal lacks, the error is
 * HEADWATER_NOT_FOUND, or HEADWATER_CORRUPT if it may lie in damage, and gives the likely cause.
 * A file that cannot be read is HEADWATER_IO. */
typedef struct headwater_journal headwater_journal;

/* Options:
 *   run  the id of the one run to look in, or the start of it. Without it, an id is looked for in
 *        every run, and is HEADWATER_INVALID_ARGUMENT if several have it; other calls take the
 *        latest run. */
headwater_error* headwater_journal_open(headwater_text directory, const headwater_options* options,
                                        headwater_journal** journal);
void headwater_journal_free(headwater_journal* journal);

typedef uint32_t headwater_run_state;
#define HEADWATER_RUN_WRITING 1
#define HEADWATER_RUN_ENDED 2
#define HEADWATER_RUN_STOPPED 3 /* its writer went without an `end` */

/* What a journal still has of one run. */
typedef struct headwater_run {
  headwater_text id;
  headwater_run_state state;
  uint32_t reserved;
  uint64_t result_count;
  int64_t first_time; /* the least and greatest of its results, or HEADWATER_NO_TIME */
  int64_t last_time;
} headwater_run;

/* Oldest first, and borrowed until the journal's next call. */
headwater_error* headwater_journal_runs(headwater_journal* journal, const headwater_run** runs,
                                        size_t* count);
/* As headwater_feed_stat, from the figures that the run's feed left in the journal: at most about a
 * second old while it runs. If it left none that can be read, it is HEADWATER_NOT_FOUND. */
headwater_error* headwater_journal_stat(headwater_journal* journal, headwater_text stream,
                                        headwater_stat stat, int64_t* value);

/* Explains the result with this id. */
headwater_error* headwater_journal_why(headwater_journal* journal, headwater_text result,
                                       headwater_explanation** explanation);

/* Some results, in the order of the feed, from among those written when the cursor was made. It
 * does not need its journal, which may be freed or used on another thread meanwhile. */
typedef struct headwater_cursor headwater_cursor;

/* The results of one output, or of all if `view` is empty, with `from` <= time < `to`. INT64_MIN
 * and INT64_MAX leave none out. */
headwater_error* headwater_journal_results(headwater_journal* journal, headwater_text view,
                                           int64_t from, int64_t to, headwater_cursor** cursor);

typedef struct headwater_impact {
  const headwater_row* input;
  headwater_text run;
  uint8_t is_live;    /* it has not expired, so it may cause more if its run goes on */
  uint8_t is_partial; /* it is older than what retention has kept, so may have caused more */
  uint8_t reserved[6];
} headwater_impact;

/* The results that one input caused. `impact`, which may be NULL, is borrowed from the cursor. */
headwater_error* headwater_journal_impact(headwater_journal* journal, headwater_text input,
                                          const headwater_impact** impact,
                                          headwater_cursor** cursor);
/* Sets live[i] to 1 if input i has caused a result and has not expired, else to 0. */
headwater_error* headwater_journal_live(headwater_journal* journal, const headwater_id* inputs,
                                        size_t count, uint8_t* live);

/* Gives the next result, without parents and borrowed until the next, or NULL after the last. Its
 * stream lasts as long as the cursor. HEADWATER_CORRUPT says where some may have been lost; call
 * again for the rest. */
headwater_error* headwater_cursor_next(headwater_cursor* cursor, const headwater_row** result);
/* Explains the result that was given last. If none was, it is HEADWATER_OUT_OF_ORDER. */
headwater_error* headwater_cursor_why(headwater_cursor* cursor,
                                      headwater_explanation** explanation);
void headwater_cursor_free(headwater_cursor* cursor);

/* ---- Questions ------------------------------------------------------------------------------- */

/* What else can be asked of a journal: docs/questions.md explains the answers. Most need the run's
 * RECORDING, which headwater_feed_journal keeps with the option `record`. If there is none, or it
 * does not cover the question, the error is HEADWATER_NOT_FOUND, or HEADWATER_CORRUPT if damage is
 * the cause, and says what is covered. A condition is one SQL expression; a bad one is
 * HEADWATER_INVALID_SQL. Add the functions that the query was opened with to `options` again;
 * without them the error is HEADWATER_INVALID_ARGUMENT. */

/* SQL that has been in force in a run. */
typedef struct headwater_query {
  headwater_text sql;
  headwater_text dialect;
  int64_t since; /* the watermark at which it replaced the one before, or HEADWATER_NO_TIME */
} headwater_query;

/* Gives the run's queries, oldest first; or, unless `result` is empty, the one that gave the result
 * with that id. A tracker's run has none. They are borrowed until the journal's next call. */
headwater_error* headwater_journal_queries(headwater_journal* journal, headwater_text result,
                                           const headwater_query** queries, size_t* count);

/* The results that any input of `table` which passes the condition caused. It needs no recording.
 */
headwater_error* headwater_journal_impact_where(headwater_journal* journal, headwater_text table,
                                                headwater_text condition,
                                                const headwater_options* options,
                                                headwater_cursor** cursor);

typedef uint32_t headwater_finding_kind;
#define HEADWATER_FINDING_RESULT 1    /* the rows match after all */
#define HEADWATER_FINDING_DIFFERENT 2 /* the view has them, but they fail `condition` */
#define HEADWATER_FINDING_DROPPED 3   /* by a WHERE, a HAVING, a rank or a pattern */
#define HEADWATER_FINDING_UNMATCHED 4 /* a join gave them no partner */
#define HEADWATER_FINDING_REJECTED 5
#define HEADWATER_FINDING_WAITING 6 /* in a window or join that is still open */
#define HEADWATER_FINDING_ABSENT 7  /* the table had no candidate */

/* What became of some of the CANDIDATES: the rows that might have led to a missing one. */
typedef struct headwater_finding {
  headwater_finding_kind kind;
  uint32_t reserved;
  headwater_text view;
  headwater_text condition; /* the first AND term that they failed, as it was written; or empty */
  headwater_text message;   /* for people; it may be empty */
  uint64_t count;
  /* The nearest misses. Each has the values that were compared as its result, and no steps. */
  const headwater_explanation* const* rows;
  size_t row_count;
} headwater_finding;

/* An immutable copy, as an explanation is. Those nearest to the view in question come first. */
typedef struct headwater_findings {
  const headwater_finding* findings;
  size_t count;
} headwater_findings;

void headwater_findings_free(headwater_findings* findings);

/* Says why `view` has no row that passes the condition. Options:
 *   rows  the most to give for each finding; 10 by default */
headwater_error* headwater_journal_why_not(headwater_journal* journal, headwater_text view,
                                           headwater_text condition,
                                           const headwater_options* options,
                                           headwater_findings** findings);
/* Asks the same of the rows that a pipeline gets from now on, in place of any earlier question. No
 * result changes. With provenance off it is HEADWATER_OUT_OF_ORDER. */
headwater_error* headwater_pipeline_watch(headwater_pipeline* pipeline, headwater_text view,
                                          headwater_text condition,
                                          const headwater_options* options);
/* Gives what has become of candidates since the last such call, and what is WAITING or ABSENT now.
 * Before headwater_pipeline_watch it is HEADWATER_OUT_OF_ORDER. */
headwater_error* headwater_pipeline_why_not(headwater_pipeline* pipeline,
                                            headwater_findings** findings);

/* The inputs that gave an aggregate behind the result its value. */
typedef struct headwater_deciding {
  headwater_text view;
  headwater_text aggregate;
  const headwater_row* const* inputs;
  size_t input_count;
} headwater_deciding;

typedef struct headwater_column_summary {
  uint64_t null_count;
  headwater_value least; /* both are NULL unless it has numbers or times */
  headwater_value greatest;
  const headwater_value* commonest;
  const uint64_t* counts; /* of those values */
  size_t commonest_count;
} headwater_column_summary;

typedef struct headwater_table_summary {
  const headwater_stream* table;
  uint64_t input_count;
  int64_t first_time; /* HEADWATER_NO_TIME for a lookup table */
  int64_t last_time;
  const headwater_column_summary* columns; /* one for each of the table's */
} headwater_table_summary;

/* A value that is far commoner among the inputs than among the other rows of their time. */
typedef struct headwater_trait {
  const headwater_stream* table;
  size_t column;
  headwater_value value;
  double share;
  double share_elsewhere;
} headwater_trait;

/* An immutable copy, as an explanation is. */
typedef struct headwater_summary {
  const headwater_explanation* explanation;
  const headwater_deciding* deciding;
  size_t deciding_count;
  const headwater_table_summary* tables;
  size_t table_count;
  const headwater_trait* traits; /* greatest difference first */
  size_t trait_count;
  const headwater_text* notes; /* for people: what could not be found out, and why */
  size_t note_count;
} headwater_summary;

void headwater_summary_free(headwater_summary* summary);

/* Says what stands out among a result's inputs. Only the traits need a recording. */
headwater_error* headwater_journal_summary(headwater_journal* journal, headwater_text result,
                                           const headwater_options* options,
                                           headwater_summary** summary);

/* A recording on its way through its own query and another. It does not need its journal. */
typedef struct headwater_comparison headwater_comparison;

/* Compares the results with `from` <= time < `to`. `note`, which may be NULL, says so if the
 * comparison must start later than the run did, and is borrowed from it. Options:
 *   dialect  of `sql`; by default that of the run */
headwater_error* headwater_journal_what_if(headwater_journal* journal, headwater_text sql,
                                           int64_t from, int64_t to,
                                           const headwater_options* options, headwater_text* note,
                                           headwater_comparison** comparison);
/* Gives the next result that only one query has, in order of time, or NULL after the last.
 * `is_added` is 1 if that is the new query. After an error the comparison can only be freed. */
headwater_error* headwater_comparison_next(headwater_comparison* comparison, uint8_t* is_added,
                                           headwater_explanation** explanation);
void headwater_comparison_free(headwater_comparison* comparison);

/* Hears how far a long question has come. */
typedef struct headwater_progress {
  size_t size; /* sizeof(headwater_progress), so that later releases can add fields after these */
  uintptr_t context;
  /* `share` is an estimate from 0 to 1. It runs often, inside a call on the journal or on a cursor
   * or comparison that came from it, on that thread, and must not use those. Returning 0 ends the
   * call with HEADWATER_CANCELLED. */
  uint8_t (*report)(uintptr_t context, double share);
  /* Runs once, when none of those can report any more, or when setting it fails. May be NULL. */
  void (*finalize)(uintptr_t context);
} headwater_progress;

/* It holds for the questions of this section that are asked afterwards. NULL ends the reports. */
headwater_error* headwater_journal_set_progress(headwater_journal* journal,
                                                const headwater_progress* progress);

/* A table's column of numbers that a view compares or aggregates, perhaps through other views. */
typedef struct headwater_tested_column {
  const headwater_stream* table;
  size_t column;
  headwater_text expression; /* for people, such as `sum(kwh) > 100` */
  double threshold;          /* the constant that the cells are held against, or NaN */
  uint8_t is_of_sum;         /* the threshold is for a sum of cells, rather than for one */
  uint8_t reserved[7];
} headwater_tested_column;

/* A table or view, and what its SQL says of it. */
typedef struct headwater_definition {
  const headwater_stream* stream;
  headwater_text sql; /* the statement that it lies in */
  const headwater_stream* const* reads;
  size_t read_count;
  const headwater_tested_column* tested;
  size_t tested_count;
  int64_t window; /* the length of the window that each row stands for; 0 if none is fixed */
} headwater_definition;

/* An immutable copy, as an explanation is. */
typedef struct headwater_outline {
  const headwater_definition* definitions;
  size_t count;
} headwater_outline;

void headwater_outline_free(headwater_outline* outline);

/* Describes the run's latest query; or, unless `result` is empty, the one that gave that result. It
 * needs no recording. If the run has no SQL, or its functions are not given, this has the streams
 * that the journal names, and all else is zero. */
headwater_error* headwater_journal_outline(headwater_journal* journal, headwater_text result,
                                           const headwater_options* options,
                                           headwater_outline** outline);

/* Some cells of one column, with their rows' times, in no order. It is an immutable copy. */
typedef struct headwater_sample {
  const int64_t* times;
  const double* values;
  size_t count;
  uint64_t total; /* how many there were to choose from */
} headwater_sample;

void headwater_sample_free(headwater_sample* sample);

/* Draws an even sample of the finite numbers in a table's column, from those of the recorded rows
 * with `from` <= time < `to` that were not rejected. Options:
 *   rows  the most to give; 1000 by default */
headwater_error* headwater_journal_sample(headwater_journal* journal, headwater_text table,
                                          headwater_text column, int64_t from, int64_t to,
                                          const headwater_options* options,
                                          headwater_sample** sample);

/* ---- Changing a query ------------------------------------------------------------------------ */

/* What it would take for a run to go on from its checkpoint with other SQL. */
typedef struct headwater_change {
  headwater_query old_query;
  headwater_text positions; /* those of the checkpoint */
  headwater_text report;    /* for people: a line for each operator, which is kept or rebuilt */
  headwater_text refusal;   /* why the change cannot be made; empty if it can */
  /* The run went on after the checkpoint, or has results to pull. Restore it with the old query,
   * let it catch up, pull its results, and change the checkpoint that it then saves. */
  uint8_t is_behind;
  uint8_t reserved[7];
} headwater_change;

/* `options` has the functions of both queries. A checkpoint that does not have its query, as one of
 * release 0.1 does not, is HEADWATER_UNSUPPORTED: restore it and save it first. Options:
 *   dialect      of `sql`; by default that of the run
 *   journal      the run's journal. Give it if there is one
 *   reread       another journal, in which you have recorded a run of `sql` from the start. Its
 *                rows stand in for the recording. If it has only those of lookup tables, these
 *                replace the tables' old rows
 *   start_empty  true to let an operator that cannot be rebuilt start without the earlier rows */
headwater_error* headwater_change_open(headwater_text checkpoint, headwater_text sql,
                                       const headwater_options* options, headwater_change** change);
void headwater_change_free(headwater_change* change);
/* The name that a table of the new query had, or empty text if it is new. Borrowed from `change`.
 */
headwater_text headwater_change_old_table(const headwater_change* change, headwater_text table);
/* Makes the checkpoint from which a pipeline with the new SQL goes on as the same run. It changes
 * no file, so the old run can be resumed until you store this in place of its checkpoint. A change
 * that is refused is HEADWATER_INVALID_ARGUMENT. One that is behind, or whose journal is being
 * written, is HEADWATER_OUT_OF_ORDER. */
headwater_error* headwater_change_apply(headwater_change* change, headwater_text positions,
                                        headwater_checkpoint** checkpoint);

/* ---- Printers -------------------------------------------------------------------------------- */

/* Writes rows, explanations and events as the `headwater` command does. However large they are, it
 * needs only a small buffer, and each call has given all its text to the sink when it returns. */
typedef struct headwater_printer headwater_printer;

typedef struct headwater_sink {
  size_t size; /* sizeof(headwater_sink), so that later releases can add fields after these */
  uintptr_t context;
  /* Takes the next piece of text, which may end inside a line or a character, and is borrowed
   * until it returns. It runs inside a call on the printer, on that thread, and must not use that
   * call's objects. Returning 0 ends the call with HEADWATER_CANCELLED, which harms no object. */
  uint8_t (*write)(uintptr_t context, headwater_text piece);
  /* Runs once, when the printer is freed or making it fails. May be NULL. */
  void (*finalize)(uintptr_t context);
} headwater_sink;

/* Options:
 *   format    "text", the default; "jsonl"; or "csv", for the results of one view and no events
 *   all       true if text is not to shorten long lists and cells
 *   deciding  true if `headwater_print_journal_why` is to begin text with the deciding inputs */
headwater_error* headwater_printer_new(const headwater_options* options, const headwater_sink* sink,
                                       headwater_printer** printer);
void headwater_printer_free(headwater_printer* printer);

/* Prints CSV's header now, rather than with the first result. Other formats have none. A later row
 * that does not fit the header is HEADWATER_INVALID_ARGUMENT. */
headwater_error* headwater_print_header(headwater_printer* printer, const headwater_stream* view,
                                        uint8_t is_explained);
/* These two print a line for each row, without its ancestors. */
headwater_error* headwater_print_row(headwater_printer* printer, const headwater_row* row);
headwater_error* headwater_print_results(headwater_printer* printer,
                                         const headwater_results* results);
/* The explanation may be one that you have put together. */
headwater_error* headwater_print_explanation(headwater_printer* printer,
                                             const headwater_explanation* explanation);

/* Each prints what the `_why` call of its object would give, at much less cost. */
headwater_error* headwater_print_pipeline_why(headwater_printer* printer,
                                              headwater_pipeline* pipeline, size_t first_row,
                                              size_t count);
headwater_error* headwater_print_journal_why(headwater_printer* printer, headwater_journal* journal,
                                             headwater_text result);
headwater_error* headwater_print_cursor_why(headwater_printer* printer, headwater_cursor* cursor);
/* As headwater_reader_next, but prints the events, and stops after an `end`. `last` gets the kind
 * of the last one, or 0 after a timeout. If reading fails, the events before are still printed. */
headwater_error* headwater_print_events(headwater_printer* printer, headwater_reader* reader,
                                        int64_t timeout, headwater_event_kind* last);

/* These print the answers to questions, as the library gave them, in text or JSON Lines. */
headwater_error* headwater_print_finding(headwater_printer* printer,
                                         const headwater_findings* findings, size_t index);
headwater_error* headwater_print_summary(headwater_printer* printer,
                                         const headwater_summary* summary);
/* The explanation may be one that you have put together. */
headwater_error* headwater_print_difference(headwater_printer* printer, uint8_t is_added,
                                            const headwater_explanation* explanation);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif

/* push_bench METERS DAYS: prints as JSON the CPU nanoseconds that an hourly reading takes through
 * the blackout query, pushed in columns and one row at a time. Rust and Go have the same program.
 */

#include <headwater.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { kBatchRows = 4096, kColumns = 3 };

#define QUERY                                                                                  \
  "CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, wh BIGINT) WITH (event_time = 'ts');"    \
  "CREATE VIEW idle AS SELECT meter, window_time FROM TUMBLE(readings, ts, INTERVAL '1 day') " \
  "GROUP BY meter, window_time HAVING sum(wh) = 0;"                                            \
  "CREATE VIEW blackouts AS SELECT window_start AS day, count(*) AS meters "                   \
  "FROM TUMBLE(idle, window_time, INTERVAL '1 day') GROUP BY window_start HAVING count(*) > 7;"

static void require(int condition, const char* otherwise) {
  if (condition) return;
  fprintf(stderr, "push_bench: %s\n", otherwise);
  exit(1);
}

static void check(headwater_error* error) {
  if (error != NULL) require(0, headwater_error_message(error).data);
}

/* Lays the columns end to end. Every fifth day, one meter in a hundred uses nothing. */
static int64_t* generate(size_t meters, size_t rows) {
  int64_t* cells = calloc(rows, kColumns * sizeof(int64_t));
  require(cells != NULL, "out of memory");
  for (size_t row = 0; row < rows; ++row) {
    const int64_t hour = (int64_t)(row / meters);
    const int64_t meter = (int64_t)(row % meters);
    cells[row] = (1704067200 + hour * 3600) * 1000000;
    cells[rows + row] = meter;
    cells[2 * rows + row] = hour / 24 % 5 == 2 && meter % 100 == 0 ? 0 : 20 + (meter + hour) % 128;
  }
  return cells;
}

static size_t pull_all(headwater_pipeline* pipeline) {
  for (size_t count = 0;;) {
    const headwater_results* results = NULL;
    check(headwater_pipeline_pull(pipeline, &results));
    if (results == NULL) return count;
    count += results->batch.row_count;
  }
}

/* The three columns of some rows. */
typedef struct readings {
  const int64_t *ts, *meter, *wh;
  size_t count;
} readings;

static void push_columns(headwater_pipeline* pipeline, headwater_source source, readings rows) {
  const headwater_column columns[kColumns] = {{.type = HEADWATER_TIMESTAMP, .values = rows.ts},
                                              {.type = HEADWATER_BIGINT, .values = rows.meter},
                                              {.type = HEADWATER_BIGINT, .values = rows.wh}};
  const headwater_batch batch = {rows.count, kColumns, columns, NULL};
  check(headwater_pipeline_push(pipeline, source, &batch, NULL));
}

static void push_each(headwater_pipeline* pipeline, headwater_source source, readings rows) {
  for (size_t at = 0; at < rows.count; ++at) {
    const headwater_value row[kColumns] = {{.type = HEADWATER_TIMESTAMP, .integer = rows.ts[at]},
                                           {.type = HEADWATER_BIGINT, .integer = rows.meter[at]},
                                           {.type = HEADWATER_BIGINT, .integer = rows.wh[at]}};
    check(headwater_pipeline_push_row(pipeline, source, row, kColumns));
  }
}

static double nanoseconds_a_row(readings all, size_t expected_blackouts,
                                void (*push)(headwater_pipeline*, headwater_source, readings)) {
  headwater_pipeline* pipeline = NULL;
  headwater_source source = 0;
  check(headwater_pipeline_open(HEADWATER_LITERAL(QUERY), NULL, NULL, &pipeline));
  check(headwater_pipeline_open_source(pipeline, HEADWATER_LITERAL("readings"), 0, &source));

  const clock_t start = clock();
  size_t blackouts = 0;
  for (size_t row = 0; row < all.count; row += kBatchRows) {
    const size_t count = all.count - row < kBatchRows ? all.count - row : kBatchRows;
    push(pipeline, source, (readings){all.ts + row, all.meter + row, all.wh + row, count});
    blackouts += pull_all(pipeline);
  }
  check(headwater_pipeline_finish(pipeline));
  blackouts += pull_all(pipeline);
  const double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;

  require(blackouts == expected_blackouts, "the wrong number of blackouts");
  headwater_pipeline_free(pipeline);
  return seconds * 1e9 / (double)all.count;
}

int main(int argc, char** argv) {
  require(argc == 3, "usage: push_bench METERS DAYS");
  const size_t meters = strtoul(argv[1], NULL, 10);
  const size_t days = strtoul(argv[2], NULL, 10);
  const size_t rows = meters * days * 24;
  require(rows > 0, "METERS and DAYS must be positive");
  int64_t* cells = generate(meters, rows);
  const readings all = {cells, cells + rows, cells + 2 * rows, rows};
  const size_t blackouts = meters > 700 ? (days + 2) / 5 : 0;

  printf("{\"columns\": %.2f, ", nanoseconds_a_row(all, blackouts, push_columns));
  printf("\"row\": %.2f}\n", nanoseconds_a_row(all, blackouts, push_each));
  free(cells);
  return 0;
}

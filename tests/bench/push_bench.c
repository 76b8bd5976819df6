/* push_bench METERS DAYS: prints how many hourly readings a CPU second pushes through the blackout
 * query, in batches. It is the yardstick for the bindings; see bindings.py. */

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

int main(int argc, char** argv) {
  require(argc == 3, "usage: push_bench METERS DAYS");
  const size_t meters = strtoul(argv[1], NULL, 10);
  const size_t days = strtoul(argv[2], NULL, 10);
  const size_t rows = meters * days * 24;
  require(rows > 0, "METERS and DAYS must be positive");
  int64_t* cells = generate(meters, rows);

  headwater_pipeline* pipeline = NULL;
  headwater_source source = 0;
  check(headwater_pipeline_open(HEADWATER_LITERAL(QUERY), NULL, NULL, &pipeline));
  check(headwater_pipeline_open_source(pipeline, HEADWATER_LITERAL("readings"), 0, &source));

  const clock_t start = clock();
  size_t blackouts = 0;
  for (size_t row = 0; row < rows; row += kBatchRows) {
    const headwater_column columns[kColumns] = {
        {.type = HEADWATER_TIMESTAMP, .values = cells + row},
        {.type = HEADWATER_BIGINT, .values = cells + rows + row},
        {.type = HEADWATER_BIGINT, .values = cells + 2 * rows + row}};
    const size_t count = rows - row < kBatchRows ? rows - row : kBatchRows;
    const headwater_batch batch = {count, kColumns, columns, NULL};
    check(headwater_pipeline_push(pipeline, source, &batch, NULL));
    blackouts += pull_all(pipeline);
  }
  check(headwater_pipeline_finish(pipeline));
  blackouts += pull_all(pipeline);
  const double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;

  require(blackouts == (meters > 700 ? (days + 2) / 5 : 0), "the wrong number of blackouts");
  printf("columns %.0f rows per CPU second\n", (double)rows / seconds);
  headwater_pipeline_free(pipeline);
  free(cells);
  return 0;
}

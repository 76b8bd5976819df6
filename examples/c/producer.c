/* Runs a SQL query over simulated smart meters, and says which readings caused each alert.
 * Given a ZeroMQ endpoint, it also serves its feed there to subscriber.c.
 *
 *   producer [ENDPOINT] */

#include <headwater.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>

enum { METERS = 200, DAYS = 3 };
static const int64_t SECOND = 1000000, START = 1704067200; /* 1 January 2024 */

static const char QUERY[] =
    "CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, wh BIGINT) WITH (event_time = 'ts');"
    "CREATE VIEW idle AS"
    "  SELECT meter, window_time FROM TUMBLE(readings, ts, INTERVAL '1 day')"
    "  GROUP BY meter, window_time HAVING sum(wh) = 0;"
    "CREATE VIEW blackouts AS"
    "  SELECT count(*) AS meters FROM TUMBLE(idle, window_time, INTERVAL '1 day')"
    "  GROUP BY window_start HAVING count(*) > 7";

static void check(headwater_error* error) {
  if (error == NULL) return;
  fprintf(stderr, "producer: %s\n", headwater_error_message(error).data);
  exit(1);
}

/* Meters 40 to 47 lose power on the second day. House 7 is empty, which is no cause for alarm. */
static int64_t simulate(int meter, int hour) {
  if (meter == 7 && hour < 24) return 0;
  return meter / 8 == 5 && hour / 24 == 1 ? 0 : 100 + (meter * 37 + hour * 11) % 400;
}

static void print(const headwater_explanation* why) {
  printf("ALERT blackouts:%" PRIu64 ": %" PRId64 " meters used nothing all day. Why?\n",
         why->result->id.number, why->result->values[0].integer);
  for (size_t i = 0; i < why->step_count; ++i) {
    const headwater_row* idle = &why->steps[i];
    printf("  meter %" PRId64 " was idle:", idle->values[0].integer);
    for (size_t k = 0; k < 2; ++k) {
      const headwater_row* reading = idle->parents[k];
      printf(" readings:%" PRIu64 " = %" PRId64 " Wh,", reading->id.number,
             reading->values[2].integer);
    }
    printf(" and %zu more\n", idle->parent_count - 2);
  }
}

static void explain_alerts(headwater_pipeline* pipeline) {
  const headwater_results* results;
  while (check(headwater_pipeline_pull(pipeline, &results)), results != NULL) {
    for (size_t row = 0; row < results->batch.row_count; ++row) {
      headwater_explanation* why;
      check(headwater_pipeline_why(pipeline, row, &why));
      print(why);
      headwater_explanation_free(why);
    }
  }
}

int main(int argc, char** argv) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  headwater_feed* feed = NULL;
  uint8_t reached;
  if (argc > 1) {
    check(headwater_feed_new(NULL, &feed));
    check(headwater_feed_serve(feed, (headwater_text){argv[1], strlen(argv[1])}, NULL, NULL));
    check(headwater_feed_wait_for_subscribers(feed, 1, HEADWATER_FOREVER, &reached));
  }
  headwater_pipeline* pipeline;
  headwater_source readings;
  check(headwater_pipeline_open((headwater_text){QUERY, strlen(QUERY)}, NULL, feed, &pipeline));
  check(headwater_pipeline_open_source(pipeline, HEADWATER_LITERAL("readings"), 0, &readings));

  printf("Simulating a neighbourhood of %d smart meters that report every hour.\n", METERS);
  for (int hour = 0; hour < 24 * DAYS; ++hour) {
    for (int meter = 0; meter < METERS; ++meter) {
      const headwater_value row[] = {
          {.type = HEADWATER_TIMESTAMP, .integer = (START + hour * 3600) * SECOND},
          {.type = HEADWATER_BIGINT, .integer = meter},
          {.type = HEADWATER_BIGINT, .integer = simulate(meter, hour)}};
      check(headwater_pipeline_push_row(pipeline, readings, row, 3));
    }
    explain_alerts(pipeline);
    if (hour % 24 == 23)
      printf("Day %d: %d readings so far.\n", hour / 24 + 1, (hour + 1) * METERS);
    if (feed != NULL) thrd_sleep(&(struct timespec){.tv_nsec = 35000000}, NULL);
  }
  check(headwater_pipeline_finish(pipeline));
  explain_alerts(pipeline);

  if (feed != NULL) check(headwater_feed_drain(feed, 10 * SECOND, &reached));
  headwater_pipeline_free(pipeline);
  headwater_feed_free(feed);
  return 0;
}

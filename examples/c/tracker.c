/* The blackout query of producer.c with hand-written operators, traced by a tracker. */

#include <headwater.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { METERS = 200, DAYS = 3 };
static const int64_t SECOND = 1000000, START = 1704067200; /* 1 January 2024 */

static headwater_tracker* tracker;
static headwater_source readings, idle, blackouts;

/* Each meter's open window: the operator's own state, and a group beside it. */
static int64_t totals[METERS];
static headwater_group* groups[METERS];

static void check(headwater_error* error) {
  if (error == NULL) return;
  fprintf(stderr, "tracker: %s\n", headwater_error_message(error).data);
  exit(1);
}

static headwater_value bigint(int64_t integer) {
  return (headwater_value){.type = HEADWATER_BIGINT, .integer = integer};
}

static void declare_streams(void) {
  const headwater_field columns[] = {{HEADWATER_LITERAL("ts"), HEADWATER_TIMESTAMP, 0},
                                     {HEADWATER_LITERAL("meter"), HEADWATER_BIGINT, 0},
                                     {HEADWATER_LITERAL("wh"), HEADWATER_BIGINT, 0}};
  const headwater_field meters = {HEADWATER_LITERAL("meters"), HEADWATER_BIGINT, 0};
  const headwater_stream table = {HEADWATER_LITERAL("readings"), columns, 3, HEADWATER_TABLE, 0};
  const headwater_stream view = {HEADWATER_LITERAL("idle"), &columns[1], 1, HEADWATER_VIEW, -1};
  const headwater_stream output = {HEADWATER_LITERAL("blackouts"), &meters, 1, HEADWATER_OUTPUT,
                                   -1};
  check(headwater_tracker_declare(tracker, &table, 0, &readings));
  check(headwater_tracker_declare(tracker, &view, 0, &idle));
  check(headwater_tracker_declare(tracker, &output, 0, &blackouts));
}

static void add_reading(int64_t time, int meter, int64_t wh) {
  const headwater_value row[] = {
      {.type = HEADWATER_TIMESTAMP, .integer = time}, bigint(meter), bigint(wh)};
  headwater_handle reading;
  check(headwater_tracker_input(tracker, readings, NULL, row, 3, &reading));
  check(headwater_group_collect(groups[meter], reading)); /* which takes the handle */
  totals[meter] += wh;
}

static void raise_alert(int64_t time, const headwater_handle* idle_meters, int count) {
  const headwater_value row = bigint(count);
  headwater_handle alert;
  headwater_explanation* why;
  check(
      headwater_tracker_emit(tracker, blackouts, time, &row, 1, idle_meters, count, NULL, &alert));
  check(headwater_tracker_why(tracker, alert, &why));
  headwater_handle_release(alert);

  printf("blackouts:%" PRIu64 " has %zu inputs\n", why->result->id.number, why->input_count);
  for (size_t i = 0; i < why->step_count; ++i) {
    const headwater_row* step = &why->steps[i];
    printf("  meter %" PRId64 ": %zu readings, from readings:%" PRIu64 "\n",
           step->values[0].integer, step->parent_count, step->parents[0]->id.number);
  }
  headwater_explanation_free(why);
}

static void close_day(int64_t time) {
  headwater_handle idle_meters[METERS];
  int count = 0;
  for (int meter = 0; meter < METERS; ++meter) {
    const headwater_value row = bigint(meter);
    headwater_handle day;
    check(headwater_tracker_seal(tracker, groups[meter], &day));
    if (totals[meter] == 0) {
      check(headwater_tracker_derive(tracker, idle, time, &row, 1, &day, 1, &idle_meters[count++]));
    }
    headwater_handle_release(day); /* frees the readings, unless the meter was idle */
    totals[meter] = 0;
  }
  if (count > 7) raise_alert(time, idle_meters, count);
  headwater_handle_release_batch(idle_meters, count);
}

int main(void) {
  check(headwater_tracker_open(NULL, NULL, &tracker));
  declare_streams();
  for (int meter = 0; meter < METERS; ++meter) check(headwater_group_new(&groups[meter]));

  printf("Simulating %d smart meters, of which 8 lose power for a day.\n", METERS);
  for (int hour = 0; hour < 24 * DAYS; ++hour) {
    for (int meter = 0; meter < METERS; ++meter) {
      add_reading((START + hour * 3600) * SECOND, meter,
                  meter / 8 == 5 && hour / 24 == 1 ? 0 : 250);
    }
    if (hour % 24 == 23) close_day((START + (hour + 1) * 3600) * SECOND - 1);
  }

  uint64_t leaked;
  check(headwater_tracker_finish(tracker, &leaked));
  printf("%" PRIu64 " handles leaked\n", leaked);
  for (int meter = 0; meter < METERS; ++meter) headwater_group_free(groups[meter]);
  headwater_tracker_free(tracker);
  return 0;
}

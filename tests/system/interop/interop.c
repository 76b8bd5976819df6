/* C's part in the cross-language test. `write DIR` runs query.sql over readings.csv, both in the
 * current directory, into a journal. `read DIR` prints a journal's graph. */

#include <headwater.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void fail(const char* message) {
  fprintf(stderr, "interop: %s\n", message);
  exit(1);
}

static void check(headwater_error* error) {
  if (error != NULL) fail(headwater_error_message(error).data);
}

static FILE* open_file(const char* name) {
  FILE* file = fopen(name, "r");
  if (file == NULL) fail("run this where query.sql and readings.csv are");
  return file;
}

static void push_readings(headwater_pipeline* pipeline) {
  headwater_source source = 0;
  check(headwater_pipeline_open_source(pipeline, HEADWATER_LITERAL("readings"), 0, &source));
  FILE* file = open_file("readings.csv");
  char line[256];
  if (fgets(line, sizeof line, file) == NULL) fail("readings.csv has no header");
  while (fgets(line, sizeof line, file) != NULL) {
    headwater_value row[3] = {
        {.type = HEADWATER_TIMESTAMP}, {.type = HEADWATER_BIGINT}, {.type = HEADWATER_BIGINT}};
    char* next = line;
    for (size_t i = 0; i < 3; ++i, ++next) row[i].integer = strtoll(next, &next, 10);
    row[0].integer *= 1000000;
    check(headwater_pipeline_push_row(pipeline, source, row, 3));
  }
  fclose(file);
}

static void write_journal(headwater_text directory) {
  char sql[4096];
  FILE* file = open_file("query.sql");
  const headwater_text query = {sql, fread(sql, 1, sizeof sql, file)};
  fclose(file);

  headwater_feed* feed = NULL;
  headwater_pipeline* pipeline = NULL;
  check(headwater_feed_new(NULL, &feed));
  check(headwater_feed_journal(feed, directory, NULL, NULL));
  check(headwater_pipeline_open(query, NULL, feed, &pipeline));
  push_readings(pipeline);
  check(headwater_pipeline_finish(pipeline));
  uint8_t drained = 0;
  check(headwater_feed_drain(feed, HEADWATER_FOREVER, &drained));
  headwater_pipeline_free(pipeline);
  headwater_feed_free(feed);
}

static void print_id(const char* before, headwater_id id) {
  printf("%s%.*s:%" PRIu64, before, (int)id.stream->name.size, id.stream->name.data, id.number);
}

static void print_event(const headwater_event* event) {
  if (event->kind == HEADWATER_EVENT_INPUTS) {
    for (size_t i = 0; i < event->row_count; ++i) {
      const headwater_row* row = &event->rows[i];
      print_id("input ", row->id);
      for (size_t column = 0; column < row->id.stream->column_count; ++column) {
        printf(" %" PRId64, row->values[column].integer);
      }
      puts("");
    }
  } else if (event->kind == HEADWATER_EVENT_RESULT) {
    const headwater_explanation* why = event->explanation;
    print_id("result ", why->result->id);
    printf(" %" PRId64, why->result->time);
    for (size_t i = 0; i < why->input_count; ++i) print_id(" ", why->inputs[i].id);
    puts("");
  } else if (event->kind == HEADWATER_EVENT_EXPIRED) {
    for (size_t i = 0; i < event->row_count; ++i) {
      print_id("expired ", event->rows[i].id);
      puts("");
    }
  } else if (event->kind == HEADWATER_EVENT_END) {
    puts("end");
  }
}

static void read_journal(headwater_text directory) {
  headwater_reader* reader = NULL;
  check(headwater_reader_open(directory, NULL, &reader));
  for (headwater_event_kind last = 0; last != HEADWATER_EVENT_END;) {
    const headwater_event* events = NULL;
    size_t count = 0;
    check(headwater_reader_next(reader, HEADWATER_FOREVER, &events, &count));
    for (size_t i = 0; i < count; ++i) {
      print_event(&events[i]);
      last = events[i].kind;
    }
  }
  headwater_reader_free(reader);
}

int main(int argc, char** argv) {
  if (argc == 3 && strcmp(argv[1], "write") == 0) {
    write_journal((headwater_text){argv[2], strlen(argv[2])});
  } else if (argc == 3 && strcmp(argv[1], "read") == 0) {
    read_journal((headwater_text){argv[2], strlen(argv[2])});
  } else {
    fail("usage: interop write|read DIR");
  }
  return 0;
}

/* Follows a feed, and prints its inputs, results and expiries as they come.
 *
 *   subscriber ENDPOINT|JOURNAL */

#include <headwater.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(headwater_error* error) {
  if (error == NULL) return;
  fprintf(stderr, "subscriber: %s\n", headwater_error_message(error).data);
  exit(1);
}

/* The text is the producer's, so control characters are kept from the terminal. */
static void print_text(headwater_text text) {
  for (size_t i = 0; i < text.size; ++i) {
    putchar(text.data[i] >= ' ' && text.data[i] <= '~' ? text.data[i] : '?');
  }
}

static void print_id(headwater_id id) {
  print_text(id.stream->name);
  if (id.partition != 0) printf(".%" PRIu32, id.partition);
  printf(":%" PRIu64, id.number);
}

static void print_rows(const char* what, const headwater_event* event) {
  printf("    feed> %zu %s: ", event->row_count, what);
  print_id(event->rows[0].id);
  if (event->row_count > 1) {
    printf(" ... ");
    print_id(event->rows[event->row_count - 1].id);
  }
  printf("\n");
}

/* Returns whether more will come. */
static int print_event(const headwater_event* event) {
  switch (event->kind) {
    case HEADWATER_EVENT_INPUTS:
      print_rows("inputs", event);
      break;
    case HEADWATER_EVENT_RESULT:
      printf("    feed> result ");
      print_id(event->explanation->result->id);
      printf(", caused by %zu inputs through %zu steps\n", event->explanation->input_count,
             event->explanation->step_count);
      break;
    case HEADWATER_EVENT_EXPIRED:
      print_rows("inputs expired", event);
      break;
    case HEADWATER_EVENT_GAP:
      printf("    feed> gap: ");
      print_text(event->message);
      printf("\n");
      break;
    case HEADWATER_EVENT_END:
      printf("    feed> end\n");
      return 0;
    default: /* streams, watermarks, and kinds that later releases add */
      break;
  }
  return 1;
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: subscriber ENDPOINT|JOURNAL\n");
    return 2;
  }
  setvbuf(stdout, NULL, _IOLBF, 0);
  headwater_reader* reader;
  check(headwater_reader_open((headwater_text){argv[1], strlen(argv[1])}, NULL, &reader));
  for (int more = 1; more;) {
    const headwater_event* events;
    size_t count;
    check(headwater_reader_next(reader, HEADWATER_FOREVER, &events, &count));
    for (size_t i = 0; more && i < count; ++i) more = print_event(&events[i]);
  }
  headwater_reader_free(reader);
  return 0;
}

/* Where the two halves of headwater-cluster meet. This one reads the flags, the inputs and the
 * hosts file, and prints. The other, in workers/, runs the workers on
 * timely. */

#ifndef HEADWATER_CLUSTER_H
#define HEADWATER_CLUSTER_H

#include <headwater.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One process's part in a run. Any thread may use it. It keeps the first failure, to report at the
 * end; a call that returns false or NULL has left one there, or was interrupted. */
typedef struct cluster_job cluster_job;
/* For one thread. */
typedef struct cluster_worker cluster_worker;

typedef struct cluster_layout {
  const headwater_text* hosts; /* HOST:PORT of each process; none if this is the only one */
  size_t host_count;
  size_t process;
  size_t workers;       /* in each process */
  uint64_t fingerprint; /* of all that the processes must agree on */
} cluster_layout;

/* In Rust. After a failure, workers' threads may be left behind, so the job must not be freed. */
void cluster_execute(cluster_job* job, const cluster_layout* layout);

void cluster_fail(cluster_job* job, headwater_text message);

/* Opens its inputs. Its outputs wait for `begin`, which comes once all workers have opened. */
cluster_worker* cluster_worker_open(cluster_job* job, uint32_t worker, uint32_t workers);
bool cluster_worker_begin(cluster_worker* worker);
/* Borrowed from the worker, for the calls of headwater_host.h. */
headwater_pipeline* cluster_worker_pipeline(cluster_worker* worker);

typedef struct cluster_turn {
  bool has_read;
  bool has_position; /* false if no input has anything to read */
  int64_t position;  /* the event time that those inputs have reached */
  int64_t wait;      /* microseconds until the next turn is due */
} cluster_turn;

/* Prints what the pipeline has made, and reads a few batches into it if it may. `forward` gets
 * each message that worker 0 is to be given. */
bool cluster_worker_turn(cluster_worker* worker, bool may_read, cluster_turn* turn,
                         void (*forward)(void* context, headwater_text message), void* context);
bool cluster_worker_give(cluster_worker* worker, headwater_text message);
/* Delivers what is left, and frees it. */
bool cluster_worker_close(cluster_worker* worker, bool has_finished, uint64_t bytes_sent);

#ifdef __cplusplus
}
#endif

#endif

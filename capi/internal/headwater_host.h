/* What an engine such as Timely Dataflow needs in order to run one query on many workers.
 * PRIVATE: this header is not installed, its functions are in neither library, and they may change.
 *
 * Every worker opens a pipeline with the same SQL, opens a source for every partition, and marks
 * those that another worker reads. The query is cut into stages, with CHANNELS between them. For
 * each channel, the host carries MESSAGES from worker to worker, in order, and finds out what
 * PROGRESS all workers together have made. Results, and the feed, come out on worker 0. Rejections
 * come out where they happen. There are no checkpoints.
 *
 * The conventions of headwater.h hold.
 *
 * SPDX-License-Identifier: Apache-2.0 */

#ifndef HEADWATER_HOST_H
#define HEADWATER_HOST_H

#include <headwater.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Makes a pipeline that is opened with these options one of `workers`, counted from 0. If worker 0
 * has a feed, all are told so, and the others run in backward mode. */
headwater_error* headwater_host_set_topology(headwater_options* options, uint32_t worker,
                                             uint32_t workers, uint8_t has_feed);
/* Says that another worker reads this source. It comes before any row or message. */
headwater_error* headwater_host_mark_remote(headwater_pipeline* pipeline, headwater_source source);
/* The same on every worker. Channels are numbered from 0. */
headwater_error* headwater_host_count_channels(headwater_pipeline* pipeline, size_t* count);

/* The rows that wait to go over any channel. */
headwater_error* headwater_host_count_unsent(headwater_pipeline* pipeline, size_t* count);

#define HEADWATER_HOST_EVERYONE_ELSE UINT32_MAX

/* Hands `send` each message that waits to go over the channel: Cap'n Proto bytes, borrowed for the
 * call, and the worker that they are for. It must not use the pipeline. */
headwater_error* headwater_host_send(headwater_pipeline* pipeline, size_t channel,
                                     void (*send)(void* context, uint32_t worker,
                                                  headwater_text message),
                                     void* context);
headwater_error* headwater_host_receive(headwater_pipeline* pipeline, size_t channel,
                                        headwater_text message);

/* Neither goes back. Both start at INT64_MIN, and are INT64_MAX when nothing more will come. */
typedef struct headwater_host_progress {
  int64_t watermark; /* no row is earlier */
  int64_t horizon;   /* no row has an input that is earlier */
} headwater_host_progress;

/* What holds for every message that this worker has yet to hand over for the channel. */
headwater_error* headwater_host_local_progress(headwater_pipeline* pipeline, size_t channel,
                                               headwater_host_progress* progress);
/* Gives, for each channel, the least of all workers' promises and of those under which messages not
 * yet given were taken. Call it at least every 100 ms. The run is over when every channel has
 * ended. */
headwater_error* headwater_host_advance(headwater_pipeline* pipeline,
                                        const headwater_host_progress* channels, size_t count);

#ifdef __cplusplus
}
#endif

#endif

/* What an engine such as Timely Dataflow needs in order to run one query on many workers.
 * PRIVATE: this header is not installed, its functions are in neither library, and they may change.
 *
 * Every worker opens a pipeline with the same SQL, opens a source for every partition, and disowns
 * those that another worker reads. The query is cut into stages, with LINKS between them. For each
 * link, the host carries PARCELS from worker to worker, in order, and finds out what PROGRESS all
 * workers together have made. Results, and the feed, come out on worker 0. Rejections come out
 * where they happen. There are no checkpoints.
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
headwater_error* headwater_host_enlist(headwater_options* options, uint32_t worker,
                                       uint32_t workers, uint8_t has_feed);
/* Says that another worker reads this source. It comes before any row or parcel. */
headwater_error* headwater_host_disown(headwater_pipeline* pipeline, headwater_source source);
/* The same on every worker. Links are numbered from 0. */
headwater_error* headwater_host_count_links(headwater_pipeline* pipeline, size_t* count);

/* The rows that wait to go over any link. */
headwater_error* headwater_host_count_unsent(headwater_pipeline* pipeline, size_t* count);

#define HEADWATER_HOST_EVERYONE_ELSE UINT32_MAX

/* Hands `send` each parcel that waits to go over the link: Cap'n Proto bytes, borrowed for the
 * call, and the worker that they are for. It must not use the pipeline. */
headwater_error* headwater_host_take(headwater_pipeline* pipeline, size_t link,
                                     void (*send)(void* context, uint32_t worker,
                                                  headwater_text parcel),
                                     void* context);
headwater_error* headwater_host_give(headwater_pipeline* pipeline, size_t link,
                                     headwater_text parcel);

/* Neither goes back. Both start at INT64_MIN, and are INT64_MAX when nothing more will come. */
typedef struct headwater_host_progress {
  int64_t watermark; /* no row is earlier */
  int64_t horizon;   /* no row has an input that is earlier */
} headwater_host_progress;

/* What holds for every parcel that this worker has yet to hand over for the link. */
headwater_error* headwater_host_promise(headwater_pipeline* pipeline, size_t link,
                                        headwater_host_progress* progress);
/* Gives, for each link, the least of all workers' promises and of those under which parcels not yet
 * given were taken. Call it at least every 100 ms. The run is over when every link has ended. */
headwater_error* headwater_host_reach(headwater_pipeline* pipeline,
                                      const headwater_host_progress* links, size_t count);

#ifdef __cplusplus
}
#endif

#endif

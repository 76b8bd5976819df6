use headwater_sys::*;

use crate::stream::StreamCache;
use crate::{Explanation, Reason, Rows, Stream, Timestamp, ffi};

/// What a feed says.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// Comes before any of the stream's rows.
    Stream(Stream),
    /// Each input comes once, before the first result that it causes.
    Inputs(Rows),
    /// A result, with all its ancestors.
    Result(Explanation),
    /// These inputs can cause nothing more.
    Expired(Rows),
    /// Every result with an earlier time has been sent.
    Watermark(Timestamp),
    /// Rows were left out.
    #[non_exhaustive]
    Rejected {
        /// The table or view that rejected them.
        stream: Stream,
        /// Why it did.
        reason: Reason,
        /// How many it has rejected for that reason, in all.
        count: u64,
    },
    /// These, and no others, are the live inputs.
    Snapshot(Rows),
    /// The run finished, and every input has expired.
    End,
    /// The reader missed some of the feed.
    #[non_exhaustive]
    Gap {
        /// What happened.
        message: String,
        /// How many frames were missed, if that is known.
        frames: Option<u64>,
    },
    /// Rows may have been lost in a restart.
    #[non_exhaustive]
    Missing {
        /// Their table.
        stream: Stream,
        /// Their partition of it.
        partition: u32,
        /// The earliest time that they can have, if there is one.
        from: Option<Timestamp>,
        /// The latest. A later event with the same `from` gives it, once rows come again.
        to: Option<Timestamp>,
    },
    /// The id of the run before this one, whose live inputs are now void.
    Predecessor(String),
    /// The run goes on with another query. After this an input that had expired may come again, and
    /// a stream's name may come with other columns.
    #[non_exhaustive]
    Changed {
        /// The new query.
        sql: String,
        /// The watermark at the change, if there was one.
        watermark: Option<Timestamp>,
    },
}

impl Event {
    /// An event that is newer than this crate is skipped.
    ///
    /// Safety: `raw` is the library's.
    pub(crate) unsafe fn from_raw(
        raw: &headwater_event,
        streams: &mut StreamCache,
    ) -> Option<Self> {
        // SAFETY: the caller's promise. Each kind reads only the fields that the header names.
        unsafe {
            let mut rows = || Rows::from_raw(ffi::slice(raw.rows, raw.row_count), streams);
            Some(match raw.kind {
                HEADWATER_EVENT_INPUTS => Self::Inputs(rows()),
                HEADWATER_EVENT_EXPIRED => Self::Expired(rows()),
                HEADWATER_EVENT_SNAPSHOT => Self::Snapshot(rows()),
                HEADWATER_EVENT_STREAM => Self::Stream(streams.stream(raw.stream)),
                HEADWATER_EVENT_RESULT => {
                    Self::Result(Explanation::from_raw(&*raw.explanation, streams))
                }
                HEADWATER_EVENT_WATERMARK => Self::Watermark(Timestamp::from_micros(raw.time)),
                HEADWATER_EVENT_REJECTED => Self::Rejected {
                    stream: streams.stream(raw.stream),
                    reason: Reason::from_raw(raw.reason),
                    count: raw.count,
                },
                HEADWATER_EVENT_END => Self::End,
                HEADWATER_EVENT_GAP => Self::Gap {
                    message: ffi::string(raw.message),
                    frames: Some(raw.count).filter(|&count| count != 0),
                },
                HEADWATER_EVENT_MISSING => Self::Missing {
                    stream: streams.stream(raw.stream),
                    partition: raw.partition,
                    from: Timestamp::from_raw(raw.time),
                    to: Timestamp::from_raw(raw.end_time),
                },
                HEADWATER_EVENT_PREDECESSOR => Self::Predecessor(ffi::string(raw.predecessor)),
                HEADWATER_EVENT_CHANGED => Self::Changed {
                    sql: ffi::string(raw.message),
                    watermark: Timestamp::from_raw(raw.time),
                },
                _ => return None,
            })
        }
    }
}

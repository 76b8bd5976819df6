//! Single figures of pipelines, trackers, feeds and journals.

use headwater_sys::*;

use crate::{ErrorKind, Result, ffi};

/// A figure of a table or view, or of a run as a whole. `docs/metrics.md` says which has which.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(u32)]
pub enum Stat {
    /// Rows that it was given.
    RowsIn = HEADWATER_ROWS_IN,
    /// Rows that it passed on.
    RowsOut = HEADWATER_ROWS_OUT,
    /// Rows that it rejected, for any reason.
    RowsRejected = HEADWATER_ROWS_REJECTED,
    /// The memory that it holds.
    BytesHeld = HEADWATER_BYTES_HELD,
    /// In microseconds since 1970: `i64::MIN` until it has one, and `i64::MAX` once it has ended.
    Watermark = HEADWATER_WATERMARK,
    /// The partition of a table that holds time back, else -1.
    LaggingPartition = HEADWATER_LAGGING_PARTITION,
    /// Rows that it rejected as late.
    RejectedLate = HEADWATER_REJECTED_LATE,
    /// Rows that it rejected as too far in the future.
    RejectedFuture = HEADWATER_REJECTED_FUTURE,
    /// Rows that it rejected as malformed.
    RejectedMalformed = HEADWATER_REJECTED_MALFORMED,
    /// Rows on which an expression or function failed.
    RejectedError = HEADWATER_REJECTED_ERROR,
    /// The results of an output.
    Results = HEADWATER_RESULTS,
    /// Of a feed: the inputs that it has announced and not expired.
    LiveInputs = HEADWATER_LIVE_INPUTS,
    /// Of a feed: the size of its journal's segments, of all runs.
    JournalBytes = HEADWATER_JOURNAL_BYTES,
    /// Of a feed: the subscribers that are being served.
    Subscribers = HEADWATER_SUBSCRIBERS,
    /// Of a run in a journal: when its figures last changed, in microseconds since 1970.
    NotedAt = HEADWATER_NOTED_AT,
    /// Of a run in a journal: 1 if retention has deleted its start.
    Trimmed = HEADWATER_TRIMMED,
}

impl Stat {
    /// Safety: `ask` is one of the library's `_stat` calls, on an object that allows it now.
    pub(crate) unsafe fn fetch(
        self,
        stream: Option<&str>,
        ask: impl FnOnce(headwater_text, headwater_stat, *mut i64) -> *mut headwater_error,
    ) -> Result<Option<i64>> {
        let stream = ffi::text(stream.unwrap_or(""));
        // SAFETY: the caller's promise.
        match unsafe { ffi::fetch(|to| ask(stream, self as headwater_stat, to)) } {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            other => other.map(Some),
        }
    }
}

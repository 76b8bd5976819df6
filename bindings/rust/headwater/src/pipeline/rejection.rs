use std::time::Duration;

use headwater_sys::*;

use crate::ffi::{self, constants};
use crate::stream::StreamCache;
use crate::{Id, Pipeline, Result, Row, Stream, Timestamp};

constants! {
    /// Why a row was rejected.
    Reason {
        /// It came after the watermark had passed its time.
        Late = HEADWATER_REASON_LATE,
        /// Its time was more than `max_future` ahead of the clock, or `max_jump` ahead of its neighbours.
        Future = HEADWATER_REASON_FUTURE,
        /// It could not be read, or no table can hold it.
        Malformed = HEADWATER_REASON_MALFORMED,
        /// An expression or a function failed on it.
        Error = HEADWATER_REASON_ERROR,
    }
}

/// A row that was left out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rejection {
    /// Why it was.
    pub reason: Reason,
    /// The table or view that rejected it.
    pub stream: Stream,
    /// The row itself, or the inputs of a step. With provenance off, a step has none.
    pub inputs: Vec<Id>,
    /// Its time, if it had one.
    pub time: Option<Timestamp>,
    /// What was wrong, for people.
    pub message: String,
    /// Of a late row: the `lateness` that would have taken it.
    pub lateness: Option<Duration>,
    /// Of a late row: the row that moved the watermark, if a row did.
    pub moved_by: Option<Id>,
    /// The table's row with its cells, as for a dead-letter queue. A step has none, nor has a row
    /// that you could not read.
    pub row: Option<Row>,
}

impl Pipeline {
    /// The rows that were rejected since the last such call.
    pub fn rejections(&mut self) -> Result<Vec<Rejection>> {
        let (pipeline, mut count, mut streams) = (self.raw.get(), 0, StreamCache::default());
        // SAFETY: the pipeline is ours alone, and the rejections are copied at once.
        unsafe {
            let pull = |first| headwater_pipeline_pull_rejections(pipeline, first, &mut count);
            let first = ffi::fetch(pull)?;
            let copy = |(index, raw): (usize, &headwater_rejection)| {
                let row = ffi::fetch(|row| headwater_pipeline_rejected_row(pipeline, index, row))?;
                Ok(Rejection {
                    row: row.as_ref().map(|row| Row::from_raw(row, &mut streams)),
                    reason: Reason::from_raw(raw.reason),
                    stream: streams.stream(raw.stream),
                    inputs: (ffi::slice(raw.inputs, raw.input_count).iter())
                        .map(|id| streams.id(id))
                        .collect(),
                    time: Timestamp::from_raw(raw.time),
                    message: ffi::string(raw.message),
                    lateness: (raw.reason == HEADWATER_REASON_LATE)
                        .then(|| Duration::from_micros(raw.lateness as u64)),
                    moved_by: (!raw.moved_by.stream.is_null()).then(|| streams.id(&raw.moved_by)),
                })
            };
            ffi::slice(first, count)
                .iter()
                .enumerate()
                .map(copy)
                .collect()
        }
    }
}

//! Going on after a restart.

use std::sync::Arc;

use headwater_sys::*;

use super::traced::with_raw_handles;
use crate::ffi::{self, Owned};
use crate::{Error, ErrorKind, Handle, Result, Timestamp, Tracker};

impl Tracker {
    /// All that the tracker needs to go on after a restart. Give it every handle that you hold, and
    /// `positions`: any bytes that tell you where to read on from. Pause your other threads first,
    /// or the checkpoint will not be of one moment. With a journal, save before the first row too.
    pub fn save(&self, handles: &[&Handle], positions: &[u8]) -> Result<Vec<u8>> {
        let (tracker, positions) = (self.raw.get(), ffi::text(positions));
        // SAFETY: the handles are alive, and the bytes are copied before they are freed.
        with_raw_handles(handles, |raw| unsafe {
            let save =
                |made| headwater_tracker_save(tracker, raw.as_ptr(), raw.len(), positions, made);
            let saved = Owned::new(headwater_checkpoint_free, save)?;
            Ok(ffi::bytes((*saved.get()).bytes).to_vec())
        })
    }

    /// The first call on a tracker. It returns the handles, in the order of the save, and the
    /// positions. Then attach the feed's journal, and do again what you did after the save.
    pub fn restore(&mut self, checkpoint: &[u8]) -> Result<(Vec<Handle>, Vec<u8>)> {
        let Some(tracker) = Arc::get_mut(&mut self.raw) else {
            let message = "restore the tracker before you clone it or declare a stream";
            return Err(Error::new(ErrorKind::OutOfOrder, message.to_owned()));
        };
        let (tracker, checkpoint) = (tracker.get(), ffi::text(checkpoint));
        let (mut first, mut count) = (std::ptr::null(), 0);
        // SAFETY: the tracker is ours alone. It lends the array and gives the handles in it.
        unsafe {
            let positions = ffi::fetch(|positions| {
                headwater_tracker_restore(tracker, checkpoint, &mut first, &mut count, positions)
            })?;
            let handles = (0..count).map(|index| first.add(index).cast::<Handle>().read());
            Ok((handles.collect(), ffi::bytes(positions).to_vec()))
        }
    }

    pub(super) fn missing(
        &self,
        source: headwater_source,
        from: Option<Timestamp>,
        to: Option<Timestamp>,
    ) -> Result<()> {
        let raw = |time: Option<Timestamp>| time.map_or(HEADWATER_NO_TIME, Timestamp::as_micros);
        let tracker = self.raw.get();
        // SAFETY: the tracker is alive.
        unsafe {
            ffi::check(headwater_tracker_missing(
                tracker,
                source,
                raw(from),
                raw(to),
            ))
        }
    }
}

//! Going on after a restart.

use headwater_sys::*;

use crate::ffi::{self, Owned};
use crate::{Error, ErrorKind, Pipeline, Result, Source};

impl Pipeline {
    /// All that the pipeline needs to go on after a restart, with `positions`: any bytes that tell
    /// you where to read on from. Store it atomically. With a journal, save once before the first
    /// row. It is `None` until a restored pipeline has caught up with its journal.
    pub fn save(&mut self, positions: &[u8]) -> Result<Option<Vec<u8>>> {
        // The library counts them all as taken, so the rest would be lost.
        if self.pulled.as_ref().is_some_and(|p| !p.is_exhausted()) {
            let message = "take the rest of the results that are ready before saving";
            return Err(Error::new(ErrorKind::OutOfOrder, message.to_owned()));
        }
        let (pipeline, positions) = (self.raw.get(), ffi::text(positions));
        // SAFETY: the pipeline is ours alone, and the bytes are copied before they are freed.
        unsafe {
            let save = |made| headwater_pipeline_save(pipeline, positions, made);
            let saved = Owned::new(headwater_checkpoint_free, save)?;
            Ok(saved.get().as_ref().map(|c| ffi::bytes(c.bytes).to_vec()))
        }
    }

    /// The first call on a pipeline with the same SQL. It returns the positions. Then attach the
    /// feed's journal and other outlets, open the sources, and give each the rows that followed.
    pub fn restore(&mut self, checkpoint: &[u8]) -> Result<Vec<u8>> {
        let (pipeline, checkpoint) = (self.raw.get(), ffi::text(checkpoint));
        // SAFETY: the pipeline is ours alone, and lends the positions.
        unsafe {
            ffi::fetch(|positions| headwater_pipeline_restore(pipeline, checkpoint, positions))
                .map(|positions| ffi::bytes(positions).to_vec())
        }
    }

    /// Says that a source cannot give the rows that followed the checkpoint, which the feed reports
    /// as [`Event::Missing`](crate::Event::Missing). Returns the last row number that it had used.
    pub fn skip(&mut self, source: Source) -> Result<u64> {
        let (pipeline, source) = (self.raw.get(), self.find(source)?.raw);
        // SAFETY: the pipeline is ours alone.
        unsafe { ffi::fetch(|last| headwater_pipeline_skip(pipeline, source, last)) }
    }
}

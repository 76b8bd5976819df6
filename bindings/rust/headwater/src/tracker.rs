//! Provenance for the program's own operators.

mod checkpoint;
mod group;
mod streams;
mod traced;
mod windows;

use std::sync::Arc;

use headwater_sys::*;

use crate::ffi::{self, Owned};
use crate::{Error, ErrorKind, Explanation, Feed, Options, Result, Stat, Timestamp};
pub use group::Group;
pub use streams::{Output, Table, View};
pub use traced::{Handle, Traced};
pub use windows::{TumblingWindows, Window};

/// Provenance for your own operators. Clones are the same tracker, and any thread may use one.
#[derive(Clone, Debug)]
pub struct Tracker {
    // Any thread may make any call on it at any time, and it refuses another tracker's handles.
    raw: Arc<Owned<headwater_tracker>>,
}

impl Tracker {
    /// A tracker with the default options and no feed.
    pub fn open() -> Result<Self> {
        Self::open_with(&Options::new(), None)
    }

    /// Its options are `provenance` and `horizon`.
    pub fn open_with(options: &Options, feed: Option<&Feed>) -> Result<Self> {
        let options = options.to_raw()?;
        // SAFETY: the arguments outlive the call.
        let raw = unsafe {
            let open = |made| headwater_tracker_open(options.get(), Feed::raw(feed), made);
            Owned::new(headwater_tracker_free, open)
        }?;
        Ok(Self { raw: Arc::new(raw) })
    }

    /// Makes a value of two others, with the ancestry of both.
    pub fn join<L, R, T>(
        &self,
        left: &Traced<L>,
        right: &Traced<R>,
        join: impl FnOnce(&L, &R) -> T,
    ) -> Result<Traced<T>> {
        let handle = self.derive(&[left.handle(), right.handle()])?;
        Ok(Traced::new(join(left, right), handle))
    }

    /// Makes a handle that reaches all the parents, such as the panes of a window. It adds no step.
    pub fn derive(&self, parents: &[&Handle]) -> Result<Handle> {
        self.derive_row(HEADWATER_NO_STEP, 0, &[], parents)
    }

    /// Explains a value that [`Output::emit`] or [`View::derive`] made.
    pub fn why(&self, handle: &Handle) -> Result<Explanation> {
        // SAFETY: the tracker and the handle are alive.
        unsafe {
            Explanation::fetch(|made| headwater_tracker_why(self.raw.get(), handle.raw(), made))
        }
    }

    /// Promises that every result before `watermark` has been emitted.
    pub fn advance(&self, watermark: Timestamp) -> Result<()> {
        // SAFETY: the tracker is alive.
        unsafe {
            ffi::check(headwater_tracker_advance(
                self.raw.get(),
                watermark.as_micros(),
            ))
        }
    }

    /// Expires every input and ends the feed. Returns how many handles have not been dropped.
    pub fn finish(&self) -> Result<u64> {
        // SAFETY: the tracker is alive.
        unsafe { ffi::fetch(|leaked| headwater_tracker_finish(self.raw.get(), leaked)) }
    }

    /// One figure of a stream, or with `None` of the whole, if it has that figure.
    pub fn stat(&self, stream: Option<&str>, stat: Stat) -> Result<Option<i64>> {
        let tracker = self.raw.get();
        // SAFETY: the tracker is alive.
        unsafe {
            stat.fetch(stream, |of, stat, to| {
                headwater_tracker_stat(tracker, of, stat, to)
            })
        }
    }

    /// The steps and inputs behind the handles, as bytes for another process to import.
    pub fn export(&self, handles: &[&Handle]) -> Result<Vec<u8>> {
        // SAFETY: the handles are alive, and the bytes are copied before they are freed.
        traced::with_raw_handles(handles, |raw| unsafe {
            let export =
                |made| headwater_tracker_export(self.raw.get(), raw.as_ptr(), raw.len(), made);
            let ancestry = Owned::new(headwater_ancestry_free, export)?;
            Ok(ffi::bytes((*ancestry.get()).bytes).to_vec())
        })
    }

    /// Makes a handle for each of the `count` that were exported. The bytes need not be trusted.
    /// Inputs keep their ids, so give each exporter its own partition.
    pub fn import(&self, bytes: &[u8], count: usize) -> Result<Vec<Handle>> {
        let (tracker, bytes) = (self.raw.get(), ffi::text(bytes));
        // SAFETY: the call makes `count` handles.
        unsafe {
            Self::make_handles(count, |to| {
                headwater_tracker_import(tracker, bytes, count, to)
            })
        }
    }

    #[inline]
    fn derive_row(
        &self,
        view: headwater_source,
        time: i64,
        row: &[headwater_value],
        parents: &[&Handle],
    ) -> Result<Handle> {
        let (tracker, values, width) = (self.raw.get(), row.as_ptr(), row.len());
        // SAFETY: the row and the parents outlive the call.
        traced::with_raw_handles(parents, |raw| unsafe {
            let (parents, count) = (raw.as_ptr(), raw.len());
            Handle::make(|made| {
                headwater_tracker_derive(tracker, view, time, values, width, parents, count, made)
            })
        })
    }

    /// Safety: `make` is a call of the library's that makes `count` handles, or none if it fails.
    unsafe fn make_handles(
        count: usize,
        make: impl FnOnce(*mut headwater_handle) -> *mut headwater_error,
    ) -> Result<Vec<Handle>> {
        let mut handles = Vec::<Handle>::new();
        handles.try_reserve_exact(count).map_err(|_| {
            Error::new(
                ErrorKind::OutOfMemory,
                format!("there is no room for {count} handles"),
            )
        })?;
        // SAFETY: the caller's promise. A `Handle` is laid out as the library's.
        unsafe {
            ffi::check(make(handles.as_mut_ptr().cast()))?;
            handles.set_len(count);
        }
        Ok(handles)
    }
}

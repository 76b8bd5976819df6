use std::collections::VecDeque;
use std::os::fd::RawFd;
use std::path::Path;
use std::sync::{Arc, Weak};
use std::time::Duration;

use headwater_sys::*;

use crate::ffi::{self, Owned};
use crate::stream::StreamCache;
use crate::{Event, Feed, Options, Result};

/// Follows a feed. It never gives a result whose inputs it has not given.
///
/// As an iterator it waits for each event, and stops after [`Event::End`] or an error. Call `next`
/// again to go on from there.
#[derive(Debug)]
pub struct Reader {
    // Shared only with cancellers.
    raw: Arc<Owned<headwater_reader>>,
    events: VecDeque<(Arc<str>, Event)>,
    run: Option<Arc<str>>,
    is_stopping: bool,
}

/// Stops a [`Reader`] from another thread.
#[derive(Clone, Debug)]
pub struct Canceller(Weak<Owned<headwater_reader>>);

/// A piece of a feed, undecoded, to carry over your own bus.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// What [`Reader::put_frame`] takes; under 512 KiB.
    pub bytes: &'a [u8],
    /// The run's id.
    pub run: String,
    /// Its place in the run.
    pub sequence: u64,
    /// It restates what came before frame `sequence`, and uses up no number.
    pub is_snapshot: bool,
    /// It is the run's last.
    pub is_end: bool,
}

impl Reader {
    /// Follows a ZeroMQ endpoint or a journal's directory, which need not exist yet.
    pub fn open(address: impl AsRef<Path>, options: &Options) -> Result<Self> {
        let (address, options) = (ffi::path(address.as_ref()), options.to_raw()?);
        // SAFETY: the arguments outlive the call.
        unsafe { Self::make(|made| headwater_reader_open(address, options.get(), made)) }
    }

    /// Follows a feed in this process, and keeps each frame until you read it.
    pub fn attach(feed: &Feed, options: &Options) -> Result<Self> {
        let (feed, options) = (Feed::raw(Some(feed)), options.to_raw()?);
        // SAFETY: the arguments outlive the call.
        unsafe { Self::make(|made| headwater_reader_attach(feed, options.get(), made)) }
    }

    /// Decodes the frames that you give to [`put_frame`](Self::put_frame). It never waits.
    pub fn new(options: &Options) -> Result<Self> {
        let options = options.to_raw()?;
        // SAFETY: the options outlive the call.
        unsafe { Self::make(|made| headwater_reader_new(options.get(), made)) }
    }

    /// The next event, or `None` after the timeout.
    pub fn next_timeout(&mut self, timeout: Duration) -> Result<Option<Event>> {
        while self.events.is_empty() {
            if !self.read_events(timeout)? {
                break;
            }
        }
        Ok(self.events.pop_front().map(|(run, event)| {
            self.run = Some(run);
            event
        }))
    }

    /// The id of the run that the last event belongs to, as 32 hexadecimal digits.
    pub fn run(&self) -> Option<&str> {
        self.run.as_deref()
    }

    /// The next frame, or `None` after the timeout. A reader gives frames or events, not both.
    pub fn next_frame(&mut self, timeout: Duration) -> Result<Option<Frame<'_>>> {
        let (reader, timeout) = (self.raw.get(), ffi::timeout(timeout));
        // SAFETY: the frame lasts until the reader's next call, which its borrow rules out.
        unsafe {
            let raw = ffi::fetch(|frame| headwater_reader_next_frame(reader, timeout, frame))?;
            Ok((raw.bytes.size != 0).then(|| Frame {
                bytes: ffi::bytes(raw.bytes),
                run: ffi::string(raw.run),
                sequence: raw.sequence,
                is_snapshot: raw.is_snapshot != 0,
                is_end: raw.is_end != 0,
            }))
        }
    }

    /// Takes a frame from your bus. Repeated frames are dropped, and missing ones become a gap.
    pub fn put_frame(&mut self, bytes: &[u8]) -> Result<()> {
        // SAFETY: the reader is ours alone, and copies the bytes.
        unsafe { ffi::check(headwater_reader_put_frame(self.raw.get(), ffi::text(bytes))) }
    }

    /// A descriptor for an event loop, open for as long as the reader is. When it is readable, read
    /// with a timeout of zero until nothing comes.
    pub fn descriptor(&mut self) -> Result<RawFd> {
        // SAFETY: the reader is ours alone.
        unsafe { ffi::fetch(|descriptor| headwater_reader_descriptor(self.raw.get(), descriptor)) }
    }

    /// Something for another thread to stop this reader with.
    pub fn canceller(&self) -> Canceller {
        Canceller(Arc::downgrade(&self.raw))
    }

    /// Safety: `open` is a call of the library's that makes a reader.
    unsafe fn make(
        open: impl FnOnce(*mut *mut headwater_reader) -> *mut headwater_error,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        let raw = Arc::new(unsafe { Owned::new(headwater_reader_free, open) }?);
        Ok(Self {
            raw,
            events: VecDeque::new(),
            run: None,
            is_stopping: false,
        })
    }

    /// Returns whether any came, even if they were all skipped.
    fn read_events(&mut self, timeout: Duration) -> Result<bool> {
        let (reader, timeout) = (self.raw.get(), ffi::timeout(timeout));
        let mut streams = StreamCache::default();
        let mut run = self.run.clone().unwrap_or_default();
        let mut count = 0;
        // SAFETY: the reader is ours alone, and the events are copied before its next call.
        unsafe {
            let first =
                ffi::fetch(|first| headwater_reader_next(reader, timeout, first, &mut count))?;
            for raw in ffi::slice(first, count) {
                if run.as_bytes() != ffi::bytes(raw.run) {
                    run = ffi::string(raw.run).into();
                }
                self.events
                    .extend(Event::from_raw(raw, &mut streams).map(|e| (run.clone(), e)));
            }
        }
        Ok(count != 0)
    }
}

impl Iterator for Reader {
    type Item = Result<Event>;

    fn next(&mut self) -> Option<Result<Event>> {
        if std::mem::take(&mut self.is_stopping) {
            return None;
        }
        let next = self.next_timeout(Duration::MAX).transpose();
        self.is_stopping = matches!(next, Some(Ok(Event::End) | Err(_)));
        next
    }
}

impl Canceller {
    /// Ends all reading, now and later, with [`ErrorKind::Cancelled`](crate::ErrorKind::Cancelled).
    /// Events that were already decoded come first.
    pub fn cancel(&self) {
        if let Some(reader) = self.0.upgrade() {
            // SAFETY: the reader is alive, and any thread may cancel it at any time.
            unsafe { headwater_reader_cancel(reader.get()) }
        }
    }
}

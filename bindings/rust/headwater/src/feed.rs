use std::path::Path;
use std::time::Duration;

use headwater_sys::*;

use crate::ffi::{self, Owned};
use crate::{Options, Result, Stat};

/// Where one pipeline or tracker sends its live graph. Attach outlets before the first row; they
/// stop when both the feed and its producer are dropped. `docs/feed.md` lists their options.
#[derive(Debug)]
pub struct Feed {
    // Any thread may make any call on it at any time.
    raw: Owned<headwater_feed>,
}

type AddOutlet = unsafe extern "C" fn(
    *mut headwater_feed,
    headwater_text,
    *const headwater_options,
    *mut headwater_text,
) -> *mut headwater_error;

impl Feed {
    /// A feed with no outlets.
    pub fn new() -> Result<Self> {
        // SAFETY: null options are the defaults.
        unsafe {
            let new = |made| headwater_feed_new(std::ptr::null(), made);
            Ok(Self {
                raw: Owned::new(headwater_feed_free, new)?,
            })
        }
    }

    /// Serves subscribers at a ZeroMQ endpoint, each at its own pace. Returns the endpoint, with
    /// any wildcard port filled in.
    pub fn serve(&self, endpoint: &str, options: &Options) -> Result<String> {
        self.add(headwater_feed_serve, endpoint.as_ref(), options)
    }

    /// Sends frames on a PUB socket, which drops what a subscriber cannot take. Returns the
    /// endpoint, with any wildcard port filled in.
    pub fn publish(&self, endpoint: &str, options: &Options) -> Result<String> {
        self.add(headwater_feed_publish, endpoint.as_ref(), options)
    }

    /// Writes every frame to a journal before a subscriber sees it. Returns a notice if the
    /// journal had to be repaired. With the option `record`, a length of event time, it also keeps
    /// the recording that [`Journal::why_not`](crate::Journal::why_not) and others replay;
    /// `record_size` bounds that in bytes.
    pub fn journal(
        &self,
        directory: impl AsRef<Path>,
        options: &Options,
    ) -> Result<Option<String>> {
        let notice = self.add(headwater_feed_journal, directory.as_ref(), options)?;
        Ok(Some(notice).filter(|notice| !notice.is_empty()))
    }

    /// Gives the feed an existing journal to serve, in place of a pipeline or tracker.
    pub fn replay(&self, directory: impl AsRef<Path>, options: &Options) -> Result<()> {
        let (directory, options) = (ffi::path(directory.as_ref()), options.to_raw()?);
        // SAFETY: the arguments outlive the call.
        unsafe {
            ffi::check(headwater_feed_replay(
                self.raw.get(),
                directory,
                options.get(),
            ))
        }
    }

    /// Waits until `count` subscribers are being served. Returns false after the timeout.
    pub fn wait_for_subscribers(&self, count: usize, timeout: Duration) -> Result<bool> {
        let (feed, timeout) = (self.raw.get(), ffi::timeout(timeout));
        // SAFETY: the feed is alive.
        unsafe { ffi::fetch(|ok| headwater_feed_wait_for_subscribers(feed, count, timeout, ok)) }
            .map(|reached| reached != 0)
    }

    /// Waits until all frames so far are synced to the journal and taken by the subscribers being
    /// served, and reports an outlet's failure. Returns false after the timeout.
    pub fn drain(&self, timeout: Duration) -> Result<bool> {
        // SAFETY: the feed is alive.
        unsafe { ffi::fetch(|ok| headwater_feed_drain(self.raw.get(), ffi::timeout(timeout), ok)) }
            .map(|reached| reached != 0)
    }

    /// The id of its run, within which a result's id is unique. Ask after attaching the journal,
    /// through which a restored pipeline keeps its run.
    pub fn run(&self) -> Result<String> {
        // SAFETY: the feed is alive, and the id is copied at once.
        unsafe {
            let run = ffi::fetch(|run| headwater_feed_run(self.raw.get(), run))?;
            Ok(ffi::string(run))
        }
    }

    /// One figure of a stream, or with `None` of the whole, if it has that figure. It has those of
    /// its pipeline or tracker too, and never waits for a call on that.
    pub fn stat(&self, stream: Option<&str>, stat: Stat) -> Result<Option<i64>> {
        let feed = self.raw.get();
        // SAFETY: the feed is alive.
        unsafe {
            stat.fetch(stream, |of, stat, to| {
                headwater_feed_stat(feed, of, stat, to)
            })
        }
    }

    /// Ends all waiting for subscribers, now and later, with an error.
    pub fn cancel(&self) {
        // SAFETY: the feed is alive.
        unsafe { headwater_feed_cancel(self.raw.get()) }
    }

    pub(crate) fn raw(feed: Option<&Self>) -> *mut headwater_feed {
        feed.map_or(std::ptr::null_mut(), |feed| feed.raw.get())
    }

    fn add(&self, add: AddOutlet, address: &Path, options: &Options) -> Result<String> {
        let (address, options) = (ffi::path(address), options.to_raw()?);
        // SAFETY: the arguments outlive the call, and the answer is borrowed from the feed.
        unsafe {
            let answer = ffi::fetch(|answer| add(self.raw.get(), address, options.get(), answer))?;
            Ok(ffi::string(answer))
        }
    }
}

/// Keys for the `secret_key`, `server_key` and `allowed_keys` options.
#[derive(Clone)]
#[non_exhaustive]
pub struct KeyPair {
    /// The key to give to the other end.
    pub public: String,
    /// The key to keep.
    pub secret: String,
}

impl KeyPair {
    /// Makes a random pair.
    pub fn generate() -> Result<Self> {
        let [mut public, mut secret] = [[0u8; HEADWATER_KEY_SIZE as usize]; 2];
        // SAFETY: both buffers have the size that the header asks for.
        unsafe {
            ffi::check(headwater_keygen(
                public.as_mut_ptr().cast(),
                secret.as_mut_ptr().cast(),
            ))?;
        }
        let text = |key: &[u8]| String::from_utf8_lossy(&key[..key.len() - 1]).into_owned();
        Ok(Self {
            public: text(&public),
            secret: text(&secret),
        })
    }
}

impl std::fmt::Debug for KeyPair {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("KeyPair")
            .field("public", &self.public)
            .finish_non_exhaustive()
    }
}

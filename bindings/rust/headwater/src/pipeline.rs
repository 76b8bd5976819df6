//! Opening a pipeline, telling it the time and asking about it.

mod checkpoint;
mod push_batch;
mod push_row;
mod rejection;
mod results;
mod source;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use headwater_sys::*;

use crate::ffi::{self, Owned};
use crate::function::Function;
use crate::stream::StreamCache;
use crate::{Feed, Id, Options, Result, Stat, Stream, Timestamp};
pub use rejection::{Reason, Rejection};
pub use results::Results;
pub use source::Source;

/// A running query. It works inside your calls, and has no thread of its own.
pub struct Pipeline {
    // Calls that take it as non-const need `&mut self`. It is dropped before the functions.
    pub(crate) raw: Owned<headwater_pipeline>,
    _functions: Vec<Arc<Function>>,
    serial: u64,
    streams: Vec<Stream>,
    sources: Vec<source::OpenSource>,
    pulled: Option<results::Pulled>,
}

/// The figures of one table or view.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stats {
    /// Rows that it was given.
    pub rows_in: u64,
    /// Rows that it passed on.
    pub rows_out: u64,
    /// Rows that it rejected.
    pub rows_rejected: u64,
    /// The memory that it holds.
    pub bytes_held: u64,
    /// Its watermark, once it has one; [`Timestamp::MAX`] when it has ended.
    pub watermark: Option<Timestamp>,
    /// The partition of a table that holds time back.
    pub lagging_partition: Option<u32>,
    /// The pipeline was restored, and has yet to catch up with its journal.
    pub is_replaying: bool,
}

impl Pipeline {
    /// Plans a query, with the default options and no feed.
    pub fn open(sql: &str) -> Result<Self> {
        Self::open_with(sql, &Options::new(), None)
    }

    /// Plans a query. Its options are `provenance`, `memory_limit`, `keep_results`,
    /// `keep_rejections` and `dialect`.
    pub fn open_with(sql: &str, options: &Options, feed: Option<&Feed>) -> Result<Self> {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let (sql, settings, feed) = (ffi::text(sql), options.to_raw()?, Feed::raw(feed));
        // SAFETY: the arguments outlive the call, and the functions the pipeline.
        unsafe {
            let open = |made| headwater_pipeline_open(sql, settings.get(), feed, made);
            let raw = Owned::new(headwater_pipeline_free, open)?;
            let streams = (0..).map_while(|i| headwater_pipeline_stream(raw.get(), i).as_ref());
            Ok(Self {
                streams: streams.map(|stream| Stream::from_raw(stream)).collect(),
                raw,
                _functions: options.functions.clone(),
                serial: SERIAL.fetch_add(1, Ordering::Relaxed),
                sources: Vec::new(),
                pulled: None,
            })
        }
    }

    /// The query's tables and views.
    pub fn streams(&self) -> &[Stream] {
        &self.streams
    }

    /// The operators and how long each holds its rows, for people.
    pub fn plan(&self) -> String {
        // SAFETY: the call is const, and its text is borrowed from the pipeline.
        unsafe { ffi::string(headwater_pipeline_plan(self.raw.get())) }
    }

    /// Warnings about SQL that runs but may not mean what it says, each with its line and column.
    pub fn warnings(&self) -> Vec<String> {
        // SAFETY: the call is const, and its text is borrowed from the pipeline.
        let warning = |i| unsafe { ffi::string(headwater_pipeline_warning(self.raw.get(), i)) };
        (0..)
            .map(warning)
            .take_while(|text| !text.is_empty())
            .collect()
    }

    /// An option of `CREATE TABLE`, or its default.
    pub fn table_option(&self, table: &str, name: &str) -> Result<String> {
        let (pipeline, table, name) = (self.raw.get(), ffi::text(table), ffi::text(name));
        // SAFETY: the call is const, and its text is borrowed from the pipeline.
        unsafe {
            ffi::fetch(|value| headwater_pipeline_table_option(pipeline, table, name, value))
                .map(|value| ffi::string(value))
        }
    }

    /// The figures of a table or view.
    pub fn stats(&self, stream: &str) -> Result<Stats> {
        let (pipeline, stream) = (self.raw.get(), ffi::text(stream));
        // SAFETY: the call is const.
        let get =
            |stat| unsafe { ffi::fetch(|to| headwater_pipeline_stat(pipeline, stream, stat, to)) };
        Ok(Stats {
            rows_in: get(HEADWATER_ROWS_IN)? as u64,
            rows_out: get(HEADWATER_ROWS_OUT)? as u64,
            rows_rejected: get(HEADWATER_ROWS_REJECTED)? as u64,
            bytes_held: get(HEADWATER_BYTES_HELD)? as u64,
            watermark: Timestamp::from_raw(get(HEADWATER_WATERMARK)?),
            lagging_partition: get(HEADWATER_LAGGING_PARTITION)?.try_into().ok(),
            is_replaying: get(HEADWATER_REPLAYING)? != 0,
        })
    }

    /// One figure of a table or view, or with `None` of the whole, if it has that figure.
    pub fn stat(&self, stream: Option<&str>, stat: Stat) -> Result<Option<i64>> {
        let pipeline = self.raw.get();
        // SAFETY: the call is const.
        unsafe {
            stat.fetch(stream, |of, stat, to| {
                headwater_pipeline_stat(pipeline, of, stat, to)
            })
        }
    }

    /// The id and time of the earliest input that a table still stores, or a view can still reach.
    pub fn oldest_input(&mut self, stream: &str) -> Result<Option<(Id, Option<Timestamp>)>> {
        let (pipeline, stream, mut time) = (self.raw.get(), ffi::text(stream), 0);
        // SAFETY: the pipeline is ours alone, and lends the id's stream.
        unsafe {
            let id =
                ffi::fetch(|id| headwater_pipeline_oldest_input(pipeline, stream, id, &mut time))?;
            let copy = || (StreamCache::default().id(&id), Timestamp::from_raw(time));
            Ok((!id.stream.is_null()).then(copy))
        }
    }

    /// Runs the timers, and returns the time until the next. It also says that sources not pushed
    /// since the last poll had nothing to read, which counts towards their `idle_timeout`.
    pub fn poll(&mut self) -> Result<Option<Duration>> {
        // SAFETY: the pipeline is ours alone.
        let wait = unsafe { ffi::fetch(|wait| headwater_pipeline_poll(self.raw.get(), wait)) }?;
        Ok(wait.try_into().ok().map(Duration::from_micros))
    }

    /// Replaces the host's clock, for `max_future` and the timers, until you set it again.
    pub fn set_clock(&mut self, now: Timestamp) -> Result<()> {
        // SAFETY: the pipeline is ours alone.
        unsafe {
            ffi::check(headwater_pipeline_set_clock(
                self.raw.get(),
                now.as_micros(),
            ))
        }
    }

    /// Ends every table, which closes every window and ends the feed. Pull the last results after.
    pub fn finish(&mut self) -> Result<()> {
        // SAFETY: the pipeline is ours alone.
        unsafe { ffi::check(headwater_pipeline_finish(self.raw.get())) }
    }
}

impl fmt::Debug for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Pipeline")
            .field("streams", &self.streams)
            .finish_non_exhaustive()
    }
}

//! Looking results and inputs up in a journal.

use std::collections::BTreeMap;
use std::ops::RangeBounds;
use std::path::Path;
use std::sync::Arc;

use headwater_sys::*;

use crate::ffi::{self, Owned, constants};
use crate::function::Function;
use crate::stream::{RawStream, StreamCache};
use crate::{ErrorKind, Explanation, Id, Options, Result, Row, Stat, Timestamp, time};

/// A journal's directory. Each call sees all that has been written so far.
#[derive(Debug)]
pub struct Journal {
    // Every call on it needs `&mut self`.
    pub(crate) raw: Owned<headwater_journal>,
}

constants! {
    /// How far a run has got.
    RunState {
        /// It is being written.
        Writing = HEADWATER_RUN_WRITING,
        /// It finished.
        Ended = HEADWATER_RUN_ENDED,
        /// Its writer went without finishing.
        Stopped = HEADWATER_RUN_STOPPED,
    }
}

/// What a journal still has of one run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// Its id.
    pub id: String,
    /// How far it has got.
    pub state: RunState,
    /// How many results there are.
    pub result_count: u64,
    /// The least time of a result.
    pub first_time: Option<Timestamp>,
    /// The greatest time of a result.
    pub last_time: Option<Timestamp>,
}

/// SQL that has been in force in a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Query {
    /// Its text.
    pub sql: String,
    /// Its option `dialect`.
    pub dialect: String,
    /// The watermark at which it replaced the one before, if there was one.
    pub since: Option<Timestamp>,
}

impl Query {
    /// Safety: `raw` is the library's.
    pub(crate) unsafe fn from_raw(raw: &headwater_query) -> Self {
        // SAFETY: the caller's promise.
        unsafe {
            Self {
                sql: ffi::string(raw.sql),
                dialect: ffi::string(raw.dialect),
                since: Timestamp::from_raw(raw.since),
            }
        }
    }
}

/// An input, and what it caused.
#[derive(Debug)]
#[non_exhaustive]
pub struct Impact {
    /// The input.
    pub input: Row,
    /// Its run's id.
    pub run: String,
    /// It has not expired, so it may cause more if its run goes on.
    pub is_live: bool,
    /// It is older than what retention has kept, so it may have caused more.
    pub is_partial: bool,
    /// The results that it caused.
    pub results: Cursor,
}

/// An iterator over some of a journal's results, in the order of the feed. An
/// [`ErrorKind::Corrupt`] says where some may have been lost, and the rest follow it.
#[derive(Debug)]
pub struct Cursor {
    // Every call on it needs `&mut self`. It is dropped before the functions.
    raw: Owned<headwater_cursor>,
    _functions: Vec<Arc<Function>>,
    has_failed: bool,
}

impl Journal {
    /// Its option `run` names the one run to look in.
    pub fn open(directory: impl AsRef<Path>, options: &Options) -> Result<Self> {
        let (directory, options) = (ffi::path(directory.as_ref()), options.to_raw()?);
        // SAFETY: the arguments outlive the call.
        unsafe {
            let open = |made| headwater_journal_open(directory, options.get(), made);
            Owned::new(headwater_journal_free, open).map(|raw| Self { raw })
        }
    }

    /// Its runs, oldest first.
    pub fn runs(&mut self) -> Result<Vec<Run>> {
        let mut count = 0;
        // SAFETY: the journal is ours alone, and the runs are copied at once.
        unsafe {
            let first = ffi::fetch(|to| headwater_journal_runs(self.raw.get(), to, &mut count))?;
            let copy = |raw: &headwater_run| Run {
                id: ffi::string(raw.id),
                state: RunState::from_raw(raw.state),
                result_count: raw.result_count,
                first_time: Timestamp::from_raw(raw.first_time),
                last_time: Timestamp::from_raw(raw.last_time),
            };
            Ok(ffi::slice(first, count).iter().map(copy).collect())
        }
    }

    /// As [`Feed::stat`](crate::Feed::stat), from the figures that the run's feed left here.
    pub fn stat(&mut self, stream: Option<&str>, stat: Stat) -> Result<Option<i64>> {
        let journal = self.raw.get();
        // SAFETY: the journal is ours alone.
        unsafe {
            stat.fetch(stream, |of, stat, to| {
                headwater_journal_stat(journal, of, stat, to)
            })
        }
    }

    /// The run's queries, oldest first, or only the one that gave the result with this id. A
    /// tracker's run has none.
    pub fn queries(&mut self, result: Option<&str>) -> Result<Vec<Query>> {
        let (journal, result) = (self.raw.get(), ffi::text(result.unwrap_or_default()));
        let mut count = 0;
        // SAFETY: the journal is ours alone, and the queries are copied at once.
        unsafe {
            let first =
                ffi::fetch(|to| headwater_journal_queries(journal, result, to, &mut count))?;
            let queries = ffi::slice(first, count).iter();
            Ok(queries.map(|raw| Query::from_raw(raw)).collect())
        }
    }

    /// Explains the result with an id such as `alerts:7`.
    pub fn why(&mut self, result: &str) -> Result<Explanation> {
        let (journal, result) = (self.raw.get(), ffi::text(result));
        // SAFETY: the journal is ours alone.
        unsafe { Explanation::fetch(|made| headwater_journal_why(journal, result, made)) }
    }

    /// The results of one output, or of all, whose times are in the range.
    pub fn results(
        &mut self,
        view: Option<&str>,
        times: impl RangeBounds<Timestamp>,
    ) -> Result<Cursor> {
        let (from, to) = time::bounds(times);
        let (journal, view) = (self.raw.get(), ffi::text(view.unwrap_or_default()));
        // SAFETY: the journal is ours alone.
        unsafe { Cursor::make(|made| headwater_journal_results(journal, view, from, to, made)) }
    }

    /// What the input with an id such as `readings:42` caused.
    pub fn impact(&mut self, input: &str) -> Result<Impact> {
        let (journal, input, mut raw) = (self.raw.get(), ffi::text(input), std::ptr::null());
        // SAFETY: the journal is ours alone, and the impact is copied while its cursor lives.
        unsafe {
            let results =
                Cursor::make(|to| headwater_journal_impact(journal, input, &mut raw, to))?;
            let raw = &*raw;
            Ok(Impact {
                input: Row::from_raw(&*raw.input, &mut StreamCache::default()),
                run: ffi::string(raw.run),
                is_live: raw.is_live != 0,
                is_partial: raw.is_partial != 0,
                results,
            })
        }
    }

    /// The results that any input of `table` which passes a SQL condition caused. It needs no
    /// recording. `options` has the functions that the condition calls.
    pub fn impact_where(
        &mut self,
        table: &str,
        condition: &str,
        options: &Options,
    ) -> Result<Cursor> {
        let (journal, settings) = (self.raw.get(), options.to_raw()?);
        let (table, condition) = (ffi::text(table), ffi::text(condition));
        // SAFETY: the journal is ours alone, and the functions outlive the cursor.
        let cursor = unsafe {
            Cursor::make(|made| {
                headwater_journal_impact_where(journal, table, condition, settings.get(), made)
            })
        }?;
        Ok(Cursor {
            _functions: options.functions.clone(),
            ..cursor
        })
    }

    /// For each input, whether it has caused a result and has not expired.
    pub fn live(&mut self, inputs: &[Id]) -> Result<Vec<bool>> {
        let mut streams = BTreeMap::new();
        for stream in inputs.iter().map(Id::stream) {
            streams
                .entry(stream.name())
                .or_insert_with(|| RawStream::of(stream));
        }
        let to_raw = |id: &Id| headwater_id {
            stream: &streams[id.stream().name()].raw,
            number: id.number(),
            partition: id.partition(),
            reserved: 0,
        };
        let (journal, ids) = (self.raw.get(), Vec::from_iter(inputs.iter().map(to_raw)));
        let mut live = vec![0; ids.len()];
        // SAFETY: the journal is ours alone, and there is an answer's room for each id.
        unsafe {
            ffi::check(headwater_journal_live(
                journal,
                ids.as_ptr(),
                ids.len(),
                live.as_mut_ptr(),
            ))
        }?;
        Ok(live.into_iter().map(|is_live| is_live != 0).collect())
    }
}

impl Cursor {
    /// Explains the result that was given last.
    pub fn why(&mut self) -> Result<Explanation> {
        // SAFETY: the cursor is ours alone.
        unsafe { Explanation::fetch(|made| headwater_cursor_why(self.raw.get(), made)) }
    }

    /// Safety: `make` is a call of the library's that makes a cursor.
    unsafe fn make(
        make: impl FnOnce(*mut *mut headwater_cursor) -> *mut headwater_error,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        let raw = unsafe { Owned::new(headwater_cursor_free, make) }?;
        Ok(Self {
            raw,
            _functions: Vec::new(),
            has_failed: false,
        })
    }
}

impl Iterator for Cursor {
    type Item = Result<Row>;

    fn next(&mut self) -> Option<Result<Row>> {
        if self.has_failed {
            return None;
        }
        // SAFETY: the cursor is ours alone, and the row is copied at once.
        let next = unsafe {
            ffi::fetch(|row| headwater_cursor_next(self.raw.get(), row))
                .map(|row| Some(Row::from_raw(row.as_ref()?, &mut StreamCache::default())))
        };
        self.has_failed = next
            .as_ref()
            .is_err_and(|error| error.kind() != ErrorKind::Corrupt);
        next.transpose()
    }
}

//! Why a view lacks a row.

use std::fmt;
use std::sync::Arc;

use headwater_sys::*;

use crate::ffi::{self, Owned, constants};
use crate::print::{self, Print, Printer};
use crate::stream::StreamCache;
use crate::{Explanation, Journal, Options, Pipeline, Result};

constants! {
    /// What became of a [`Finding`]'s rows.
    FindingKind {
        /// They match after all.
        Result = HEADWATER_FINDING_RESULT,
        /// The view has them, but they fail the condition.
        Different = HEADWATER_FINDING_DIFFERENT,
        /// A `WHERE`, a `HAVING`, a rank or a pattern let them go.
        Dropped = HEADWATER_FINDING_DROPPED,
        /// A join gave them no partner.
        Unmatched = HEADWATER_FINDING_UNMATCHED,
        /// They were rejected.
        Rejected = HEADWATER_FINDING_REJECTED,
        /// They are in a window or join that is still open.
        Waiting = HEADWATER_FINDING_WAITING,
        /// The table had no candidate.
        Absent = HEADWATER_FINDING_ABSENT,
    }
}

/// What became of some of the candidates: the rows that might have led to a missing one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// What became of them.
    pub kind: FindingKind,
    /// The view or table where it did.
    pub view: String,
    /// The first `AND` term that they failed, as it was written.
    pub condition: Option<String>,
    /// More about it, for people.
    pub message: Option<String>,
    /// How many there were.
    pub count: u64,
    /// The nearest misses. Each has the values that were compared as its result, and no steps.
    pub rows: Vec<Explanation>,
    // The library prints only its own copy, which is immutable.
    all: Arc<Owned<headwater_findings>>,
    index: usize,
}

impl Journal {
    /// Replays the recording to say why `view` has no row that passes a SQL condition. Findings
    /// nearest to the view come first.
    ///
    /// `options` has the query's functions, and `rows`: the most for each finding, 10 by default.
    pub fn why_not(
        &mut self,
        view: &str,
        condition: &str,
        options: &Options,
    ) -> Result<Vec<Finding>> {
        let (journal, settings) = (self.raw.get(), options.to_raw()?);
        let (view, condition) = (ffi::text(view), ffi::text(condition));
        // SAFETY: the journal is ours alone, and the functions outlive the call.
        unsafe {
            fetch(|made| headwater_journal_why_not(journal, view, condition, settings.get(), made))
        }
    }
}

impl Pipeline {
    /// Asks what [`Journal::why_not`] does of the rows from now on, in place of any earlier
    /// question. It needs provenance, and changes no result. Its option is `rows`.
    pub fn watch(&mut self, view: &str, condition: &str, options: &Options) -> Result<()> {
        let (pipeline, settings) = (self.raw.get(), options.to_raw()?);
        let (view, condition) = (ffi::text(view), ffi::text(condition));
        // SAFETY: the pipeline is ours alone, and calls only the functions that it was opened with.
        unsafe {
            ffi::check(headwater_pipeline_watch(
                pipeline,
                view,
                condition,
                settings.get(),
            ))
        }
    }

    /// What has become of the candidates of [`watch`](Self::watch) since the last call, and what is
    /// waiting or absent now.
    pub fn why_not(&mut self) -> Result<Vec<Finding>> {
        // SAFETY: the pipeline is ours alone.
        unsafe { fetch(|made| headwater_pipeline_why_not(self.raw.get(), made)) }
    }
}

/// Safety: `ask` is a call of the library's that makes findings.
unsafe fn fetch(
    ask: impl FnOnce(*mut *mut headwater_findings) -> *mut headwater_error,
) -> Result<Vec<Finding>> {
    // SAFETY: the caller's promise. `all` owns everything that is read.
    unsafe {
        let all = Arc::new(Owned::new(headwater_findings_free, ask)?);
        let mut streams = StreamCache::default();
        let copy = |(index, raw): (usize, &headwater_finding)| Finding {
            kind: FindingKind::from_raw(raw.kind),
            view: ffi::string(raw.view),
            condition: ffi::string_if_any(raw.condition),
            message: ffi::string_if_any(raw.message),
            count: raw.count,
            rows: (ffi::slice(raw.rows, raw.row_count).iter())
                .map(|&row| Explanation::from_raw(&*row, &mut streams))
                .collect(),
            all: all.clone(),
            index,
        };
        let raw = &*all.get();
        Ok(ffi::slice(raw.findings, raw.count)
            .iter()
            .enumerate()
            .map(copy)
            .collect())
    }
}

impl Finding {
    /// The object that the command's `--format jsonl` prints, without a line end.
    pub fn to_json(&self) -> Result<String> {
        print::json(self)
    }
}

impl Print for Finding {
    fn print(&self, printer: &mut Printer) -> Result<()> {
        // SAFETY: the printer is ours alone, and the findings are immutable.
        unsafe {
            ffi::check(headwater_print_finding(
                printer.get(),
                self.all.get(),
                self.index,
            ))
        }
    }
}

/// The command's text for the finding as it was given. `{:#}` shortens no list of inputs or cell.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        print::text(self, f)
    }
}

//! What other SQL would have given.

use std::fmt;
use std::ops::RangeBounds;
use std::sync::Arc;

use headwater_sys::*;

use crate::ffi::{self, Owned};
use crate::function::Function;
use crate::print::{self, Print, Printer};
use crate::stream::StreamCache;
use crate::{Explanation, Journal, Options, Result, Timestamp, time};

/// An iterator over the results that only one of two queries gives, in order of time. It ends after
/// an error, and may outlive its journal.
#[derive(Debug)]
pub struct Comparison {
    // Every call on it needs `&mut self`. It is dropped before the functions.
    raw: Owned<headwater_comparison>,
    _functions: Vec<Arc<Function>>,
    note: Option<String>,
    has_failed: bool,
}

/// A result that only one of two queries gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Difference {
    /// It is the new query that gives it.
    pub is_added: bool,
    /// The result and its ancestors.
    pub explanation: Explanation,
}

impl Journal {
    /// Replays the recording through its own query and `sql`, and compares the results whose times
    /// are in the range.
    ///
    /// `options` has the functions of both queries, and `dialect`, if that is not the run's.
    pub fn what_if(
        &mut self,
        sql: &str,
        times: impl RangeBounds<Timestamp>,
        options: &Options,
    ) -> Result<Comparison> {
        let (journal, sql, settings) = (self.raw.get(), ffi::text(sql), options.to_raw()?);
        let ((from, to), mut note) = (time::bounds(times), ffi::text(""));
        // SAFETY: the journal is ours alone. The comparison lends the note, and the functions
        // outlive it.
        unsafe {
            let raw = Owned::new(headwater_comparison_free, |made| {
                headwater_journal_what_if(journal, sql, from, to, settings.get(), &mut note, made)
            })?;
            Ok(Comparison {
                raw,
                _functions: options.functions.clone(),
                note: ffi::string_if_any(note),
                has_failed: false,
            })
        }
    }
}

impl Comparison {
    /// Says so, for people, if the comparison must start later than the run did.
    pub fn note(&self) -> Option<&str> {
        self.note.as_deref()
    }

    fn fetch(&mut self) -> Result<Option<Difference>> {
        let mut is_added = 0;
        // SAFETY: the comparison is ours alone, and the explanation is copied before it is freed.
        unsafe {
            let next = |made| headwater_comparison_next(self.raw.get(), &mut is_added, made);
            let next = Owned::new(headwater_explanation_free, next)?;
            Ok(next.get().as_ref().map(|raw| Difference {
                is_added: is_added != 0,
                explanation: Explanation::from_raw(raw, &mut StreamCache::default()),
            }))
        }
    }
}

impl Iterator for Comparison {
    type Item = Result<Difference>;

    fn next(&mut self) -> Option<Result<Difference>> {
        if self.has_failed {
            return None;
        }
        let next = self.fetch();
        self.has_failed = next.is_err();
        next.transpose()
    }
}

impl Difference {
    /// The object that the command's `--format jsonl` prints, without a line end.
    pub fn to_json(&self) -> Result<String> {
        print::json(self)
    }
}

impl Print for Difference {
    fn print(&self, printer: &mut Printer) -> Result<()> {
        // SAFETY: the printer is ours alone, and the rows outlive the call.
        self.explanation.lend(|raw| unsafe {
            ffi::check(headwater_print_difference(
                printer.get(),
                self.is_added.into(),
                raw,
            ))
        })
    }
}

/// The command's text; in full with `{:#}`.
impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        print::text(self, f)
    }
}

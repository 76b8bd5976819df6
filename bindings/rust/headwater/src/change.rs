//! Having a run go on from its checkpoint with other SQL.

use std::sync::Arc;

use headwater_sys::*;

use crate::ffi::{self, Owned};
use crate::function::Function;
use crate::{Options, Query, Result};

/// What it would take for a run to go on from its checkpoint with other SQL.
#[derive(Debug)]
pub struct Change {
    // Calls that take it as non-const need `&mut self`. It is dropped before the functions.
    raw: Owned<headwater_change>,
    _functions: Vec<Arc<Function>>,
}

impl Change {
    /// Works out which operators keep their state. `options` has the functions of both queries, and:
    ///
    /// | Option | |
    /// |---|---|
    /// | `journal` | the run's journal. Give it if there is one |
    /// | `dialect` | that of `sql`; by default the run's |
    /// | `reread` | a journal in which you recorded a run of `sql` from the start, to stand in for the recording |
    /// | `start_empty` | `true` to let an operator that cannot be rebuilt start without the earlier rows |
    pub fn open(checkpoint: &[u8], sql: &str, options: &Options) -> Result<Self> {
        let (checkpoint, sql, settings) =
            (ffi::text(checkpoint), ffi::text(sql), options.to_raw()?);
        // SAFETY: the arguments outlive the call, and the functions the change.
        unsafe {
            let open = |made| headwater_change_open(checkpoint, sql, settings.get(), made);
            Ok(Self {
                raw: Owned::new(headwater_change_free, open)?,
                _functions: options.functions.clone(),
            })
        }
    }

    /// The query that saved the checkpoint.
    pub fn old_query(&self) -> Query {
        // SAFETY: the change owns it.
        unsafe { Query::from_raw(&(*self.raw.get()).old_query) }
    }

    /// The name that a table of the new query had, unless it is new.
    pub fn old_table(&self, table: &str) -> Option<String> {
        // SAFETY: the call is const, and its text is borrowed from the change.
        unsafe { ffi::string_if_any(headwater_change_old_table(self.raw.get(), ffi::text(table))) }
    }

    /// The positions that were saved with the checkpoint.
    pub fn positions(&self) -> Vec<u8> {
        // SAFETY: the change owns them.
        unsafe { ffi::bytes((*self.raw.get()).positions).to_vec() }
    }

    /// A line for each operator, which is kept or rebuilt, for people.
    pub fn report(&self) -> String {
        // SAFETY: the change owns it.
        unsafe { ffi::string((*self.raw.get()).report) }
    }

    /// Why the change cannot be made, if it cannot.
    pub fn refusal(&self) -> Option<String> {
        // SAFETY: the change owns it.
        unsafe { ffi::string_if_any((*self.raw.get()).refusal) }
    }

    /// The run went on after the checkpoint, or has results to pull. Restore it with the old query,
    /// let it catch up, take its results, and change the checkpoint that it then saves.
    pub fn is_behind(&self) -> bool {
        // SAFETY: the change is alive.
        unsafe { (*self.raw.get()).is_behind != 0 }
    }

    /// Makes the checkpoint from which a pipeline with the new SQL goes on as the same run. It
    /// changes no file, so the old run can be resumed until you store this in place of its own.
    ///
    /// It fails if the change is refused or behind, or if its journal is being written.
    pub fn apply(&mut self, positions: &[u8]) -> Result<Vec<u8>> {
        let (change, positions) = (self.raw.get(), ffi::text(positions));
        // SAFETY: the change is ours alone, and the bytes are copied before they are freed.
        unsafe {
            let apply = |made| headwater_change_apply(change, positions, made);
            let made = Owned::new(headwater_checkpoint_free, apply)?;
            Ok(ffi::bytes((*made.get()).bytes).to_vec())
        }
    }
}

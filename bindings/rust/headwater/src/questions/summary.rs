//! What stands out among a result's inputs.

use std::fmt;

use headwater_sys::*;

use crate::ffi::{self, Owned};
use crate::print::{self, Print, Printer};
use crate::stream::StreamCache;
use crate::{Explanation, Journal, Options, Result, Row, Stream, Timestamp, Value};

/// What stands out among a result's inputs. It may outlive its journal.
#[derive(Debug)]
pub struct Summary {
    // It is immutable.
    raw: Owned<headwater_summary>,
}

/// The inputs that gave an aggregate behind the result its value.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Deciding {
    /// The view that has the aggregate.
    pub view: String,
    /// The aggregate, such as `max(wh)`.
    pub aggregate: String,
    /// The inputs.
    pub inputs: Vec<Row>,
}

/// A result's inputs from one table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TableSummary<'a> {
    /// The table.
    pub table: Stream,
    /// How many inputs it gave.
    pub input_count: u64,
    /// Their least time. A lookup table has none.
    pub first_time: Option<Timestamp>,
    /// Their greatest time.
    pub last_time: Option<Timestamp>,
    /// One for each of the table's columns.
    pub columns: Vec<ColumnSummary<'a>>,
}

/// One column of a result's inputs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ColumnSummary<'a> {
    /// How many cells are `NULL`.
    pub null_count: u64,
    /// The least cell, or `NULL` unless it has numbers or times.
    pub least: Value<'a>,
    /// The greatest, likewise.
    pub greatest: Value<'a>,
    /// The commonest values, each with its count.
    pub commonest: Vec<(Value<'a>, u64)>,
}

/// A value that is far commoner among the inputs than among the other rows of their time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trait<'a> {
    /// The table.
    pub table: Stream,
    /// The column's name.
    pub column: String,
    /// The value.
    pub value: Value<'a>,
    /// The fraction of the inputs that have it.
    pub share: f64,
    /// The fraction of the other rows that do.
    pub share_elsewhere: f64,
}

impl Journal {
    /// Says what stands out among the inputs of the result with an id such as `alerts:7`. Only the
    /// traits need a recording. `options` has the query's functions.
    pub fn summary(&mut self, result: &str, options: &Options) -> Result<Summary> {
        let (journal, result, settings) = (self.raw.get(), ffi::text(result), options.to_raw()?);
        // SAFETY: the journal is ours alone, and the functions outlive the call.
        unsafe {
            let ask = |made| headwater_journal_summary(journal, result, settings.get(), made);
            Owned::new(headwater_summary_free, ask).map(|raw| Summary { raw })
        }
    }
}

impl Summary {
    /// A copy of the result and all its ancestors.
    pub fn explanation(&self) -> Explanation {
        // SAFETY: the summary owns it.
        unsafe { Explanation::from_raw(&*self.raw().explanation, &mut StreamCache::default()) }
    }

    /// The inputs that decided each aggregate such as `max`.
    pub fn deciding(&self) -> Vec<Deciding> {
        let (all, mut streams) = (self.raw(), StreamCache::default());
        // SAFETY: the summary owns all that is read.
        unsafe {
            let copy = |raw: &headwater_deciding| Deciding {
                view: ffi::string(raw.view),
                aggregate: ffi::string(raw.aggregate),
                inputs: (ffi::slice(raw.inputs, raw.input_count).iter())
                    .map(|&row| Row::from_raw(&*row, &mut streams))
                    .collect(),
            };
            ffi::slice(all.deciding, all.deciding_count)
                .iter()
                .map(copy)
                .collect()
        }
    }

    /// The inputs, table by table.
    pub fn tables(&self) -> Vec<TableSummary<'_>> {
        let all = self.raw();
        // SAFETY: the summary owns all that is read, and the values borrow from it.
        unsafe {
            let column = |raw: &headwater_column_summary| ColumnSummary {
                null_count: raw.null_count,
                least: Value::from_raw(&raw.least),
                greatest: Value::from_raw(&raw.greatest),
                commonest: (ffi::slice(raw.commonest, raw.commonest_count).iter())
                    .zip(ffi::slice(raw.counts, raw.commonest_count))
                    .map(|(value, &count)| (Value::from_raw(value), count))
                    .collect(),
            };
            let table = |raw: &headwater_table_summary| TableSummary {
                table: Stream::from_raw(&*raw.table),
                input_count: raw.input_count,
                first_time: Timestamp::from_raw(raw.first_time),
                last_time: Timestamp::from_raw(raw.last_time),
                columns: ffi::slice(raw.columns, (*raw.table).column_count)
                    .iter()
                    .map(column)
                    .collect(),
            };
            ffi::slice(all.tables, all.table_count)
                .iter()
                .map(table)
                .collect()
        }
    }

    /// The values that set the inputs apart, greatest difference first.
    pub fn traits(&self) -> Vec<Trait<'_>> {
        let (all, mut streams) = (self.raw(), StreamCache::default());
        // SAFETY: the summary owns all that is read, and the values borrow from it. A trait's
        // column is one of its table's.
        unsafe {
            let copy = |raw: &headwater_trait| Trait {
                table: streams.stream(raw.table),
                column: ffi::string((*(*raw.table).columns.add(raw.column)).name),
                value: Value::from_raw(&raw.value),
                share: raw.share,
                share_elsewhere: raw.share_elsewhere,
            };
            ffi::slice(all.traits, all.trait_count)
                .iter()
                .map(copy)
                .collect()
        }
    }

    /// What could not be found out, and why, for people.
    pub fn notes(&self) -> Vec<String> {
        // SAFETY: the summary owns them.
        unsafe {
            let notes = ffi::slice(self.raw().notes, self.raw().note_count);
            notes.iter().map(|&note| ffi::string(note)).collect()
        }
    }

    /// The object that the command's `--format jsonl` prints, without a line end.
    pub fn to_json(&self) -> Result<String> {
        print::json(self)
    }

    fn raw(&self) -> &headwater_summary {
        // SAFETY: it is ours, and immutable.
        unsafe { &*self.raw.get() }
    }
}

impl Print for Summary {
    fn print(&self, printer: &mut Printer) -> Result<()> {
        // SAFETY: the printer is ours alone, and the summary is immutable.
        unsafe { ffi::check(headwater_print_summary(printer.get(), self.raw.get())) }
    }
}

/// The command's text; in full with `{:#}`.
impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        print::text(self, f)
    }
}

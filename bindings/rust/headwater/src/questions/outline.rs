//! What a query's SQL says of each table and view.

use std::time::Duration;

use headwater_sys::*;

use crate::ffi::{self, Owned};
use crate::stream::StreamCache;
use crate::{Journal, Options, Result, Stream};

/// A table or view, and what its SQL says of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Definition {
    /// The table or view.
    pub stream: Stream,
    /// The statement that it lies in, if the SQL is known.
    pub sql: Option<String>,
    /// The tables and views that it reads.
    pub reads: Vec<Stream>,
    /// The tables' columns of numbers that it compares or aggregates, perhaps through other views.
    pub tested: Vec<TestedColumn>,
    /// The length of the window that each row stands for, if that is fixed.
    pub window: Option<Duration>,
}

/// A table's column that a view compares or aggregates.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TestedColumn {
    /// The table.
    pub table: Stream,
    /// The column's name.
    pub column: String,
    /// For people, such as `sum(kwh) > 100`.
    pub expression: String,
    /// The constant that the cells are held against.
    pub threshold: Option<f64>,
    /// The threshold is for a sum of cells, rather than for one.
    pub is_of_sum: bool,
}

impl Journal {
    /// Describes the query that gave a result, or else the run's latest. If the run has no SQL, or
    /// `options` lacks its functions, each definition has only its stream.
    pub fn outline(&mut self, result: Option<&str>, options: &Options) -> Result<Vec<Definition>> {
        let (journal, settings) = (self.raw.get(), options.to_raw()?);
        let (result, mut streams) = (ffi::text(result.unwrap_or("")), StreamCache::default());
        // SAFETY: the journal is ours alone, and the outline is copied before it is freed. A tested
        // column is one of its table's.
        unsafe {
            let ask = |made| headwater_journal_outline(journal, result, settings.get(), made);
            let outline = Owned::new(headwater_outline_free, ask)?;
            let copy = |raw: &headwater_definition| Definition {
                stream: streams.stream(raw.stream),
                sql: ffi::string_if_any(raw.sql),
                reads: (ffi::slice(raw.reads, raw.read_count).iter())
                    .map(|&read| streams.stream(read))
                    .collect(),
                tested: (ffi::slice(raw.tested, raw.tested_count).iter())
                    .map(|raw| TestedColumn {
                        table: streams.stream(raw.table),
                        column: ffi::string((*(*raw.table).columns.add(raw.column)).name),
                        expression: ffi::string(raw.expression),
                        threshold: (!raw.threshold.is_nan()).then_some(raw.threshold),
                        is_of_sum: raw.is_of_sum != 0,
                    })
                    .collect(),
                window: (raw.window > 0).then(|| Duration::from_micros(raw.window.unsigned_abs())),
            };
            let all = &*outline.get();
            Ok(ffi::slice(all.definitions, all.count)
                .iter()
                .map(copy)
                .collect())
        }
    }
}

//! A sample of a recorded column.

use std::ops::RangeBounds;

use headwater_sys::*;

use crate::ffi::{self, Owned};
use crate::{Journal, Options, Result, Timestamp, time};

/// Some cells of one column.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sample {
    /// Each with its row's time, in no order.
    pub points: Vec<(Timestamp, f64)>,
    /// How many there were to choose from.
    pub total: u64,
}

impl Journal {
    /// Draws an even sample of the finite numbers in a column, from the recorded rows of those times.
    ///
    /// `options` has the query's functions, and `rows`, the most to give; 1000 by default.
    pub fn sample(
        &mut self,
        table: &str,
        column: &str,
        times: impl RangeBounds<Timestamp>,
        options: &Options,
    ) -> Result<Sample> {
        let (journal, settings) = (self.raw.get(), options.to_raw()?);
        let (table, column, (from, to)) =
            (ffi::text(table), ffi::text(column), time::bounds(times));
        // SAFETY: the journal is ours alone, and the sample is copied before it is freed.
        unsafe {
            let sample = Owned::new(headwater_sample_free, |made| {
                headwater_journal_sample(journal, table, column, from, to, settings.get(), made)
            })?;
            let raw = &*sample.get();
            let points = (ffi::slice(raw.times, raw.count).iter())
                .zip(ffi::slice(raw.values, raw.count))
                .filter_map(|(&time, &value)| Some((Timestamp::from_raw(time)?, value)))
                .collect();
            Ok(Sample {
                points,
                total: raw.total,
            })
        }
    }
}

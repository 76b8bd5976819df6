//! Taking results from a pipeline.

use std::{fmt, iter};

use headwater_sys::*;

use crate::row::Store;
use crate::{Batch, Error, Explanation, Id, Pipeline, Result, Row, Rows, Stream, ffi};

/// The results that the library lent last. They stay here so that an iterator which is dropped
/// part of the way through loses none.
pub(super) struct Pulled {
    raw: *const headwater_results,
    view: Stream,
    len: usize,
    given: usize,
    copies: Option<Rows>,
}

// SAFETY: the pointer belongs to the pipeline, and goes wherever that goes.
unsafe impl Send for Pulled {}
// SAFETY: nothing writes through the pointer.
unsafe impl Sync for Pulled {}

impl Pulled {
    pub(super) fn is_exhausted(&self) -> bool {
        self.given == self.len
    }

    fn raw(&self) -> &headwater_results {
        // SAFETY: it lasts until the next pull, before which this is dropped.
        unsafe { &*self.raw }
    }

    fn batch(&self) -> Batch<'_> {
        // SAFETY: as above.
        unsafe { Batch::from_raw(&self.raw().batch) }
    }

    fn copy_rows(&self) -> Rows {
        let (batch, mut store) = (self.batch(), Store::default());
        // SAFETY: there is a time for each row.
        let times = unsafe { ffi::slice(self.raw().times, self.len) };
        for (row, &number) in batch.numbers().unwrap_or_default().iter().enumerate() {
            let values = batch.columns().iter().map(|column| column.value(row));
            store.push(
                Id::new(self.view.clone(), 0, number),
                times[row],
                values,
                [],
            );
        }
        Rows::new(store)
    }
}

/// Some results of one view, borrowed from the pipeline without a copy.
pub struct Results<'a> {
    pub(crate) pipeline: &'a mut Pipeline,
    pub(crate) first: usize,
}

impl Pipeline {
    /// The results that are ready, of all outputs.
    pub fn results(&mut self) -> impl Iterator<Item = Result<Row>> {
        self.each(|pipeline, row| {
            let pulled = pipeline.pulled.as_mut().expect("results were pulled");
            let rows = pulled.copies.take().unwrap_or_else(|| pulled.copy_rows());
            Ok(pulled
                .copies
                .insert(rows)
                .clone()
                .nth(row)
                .expect("each result was copied"))
        })
    }

    /// The results that are ready, each with the rows that caused it.
    pub fn explanations(&mut self) -> impl Iterator<Item = Result<Explanation>> {
        self.each(Self::why)
    }

    /// The next results as columns, or `None` if there are none for now.
    pub fn pull(&mut self) -> Result<Option<Results<'_>>> {
        let Some(pulled) = self.ready()? else {
            return Ok(None);
        };
        let first = std::mem::replace(&mut pulled.given, pulled.len);
        Ok(Some(Results {
            pipeline: self,
            first,
        }))
    }

    /// Stops after an error, and leaves the result that it was for to be taken later.
    fn each<T>(
        &mut self,
        make: impl Fn(&mut Self, usize) -> Result<T>,
    ) -> impl Iterator<Item = Result<T>> {
        let mut step = move || {
            let Some(row) = self.ready()?.map(|pulled| pulled.given) else {
                return Ok(None);
            };
            let made = make(self, row)?;
            self.pulled.as_mut().expect("results were pulled").given += 1;
            Ok(Some(made))
        };
        let mut has_failed = false;
        iter::from_fn(move || {
            let next = if has_failed { None } else { step().transpose() };
            has_failed |= matches!(next, Some(Err(_)));
            next
        })
    }

    /// Results of which some have not been given out.
    fn ready(&mut self) -> Result<Option<&mut Pulled>> {
        while self.pulled.as_ref().is_none_or(Pulled::is_exhausted) {
            self.pulled = None;
            // SAFETY: the pipeline is ours alone, and nothing borrows the last results.
            let (raw, name) = unsafe {
                let raw = ffi::fetch(|results| headwater_pipeline_pull(self.raw.get(), results))?;
                let Some(raw) = raw.as_ref() else {
                    return Ok(None);
                };
                (raw, ffi::bytes((*raw.view).name))
            };
            let view = self
                .streams
                .iter()
                .find(|stream| stream.name().as_bytes() == name);
            let view = view
                .expect("results are of one of the query's views")
                .clone();
            let len = raw.batch.row_count;
            self.pulled = Some(Pulled {
                raw,
                view,
                len,
                given: 0,
                copies: None,
            });
        }
        Ok(self.pulled.as_mut())
    }

    fn why(&mut self, row: usize) -> Result<Explanation> {
        // SAFETY: the pipeline is ours alone.
        unsafe { Explanation::fetch(|made| headwater_pipeline_why(self.raw.get(), row, made)) }
    }
}

impl Results<'_> {
    /// The view that they are rows of.
    pub fn view(&self) -> &Stream {
        &self.pulled().view
    }

    /// Their columns and numbers.
    pub fn batch(&self) -> Batch<'_> {
        self.pulled().batch().skip(self.first)
    }

    /// A copy of each.
    pub fn rows(&self) -> Rows {
        let mut rows = self.pulled().copy_rows();
        if let Some(last_given) = self.first.checked_sub(1) {
            rows.nth(last_given);
        }
        rows
    }

    /// Explains one of them, counting from 0.
    pub fn why(&mut self, row: usize) -> Result<Explanation> {
        let len = self.pulled().len - self.first;
        if row >= len {
            let message = format!("there is no row {row} among {len} results");
            return Err(Error::invalid(message));
        }
        self.pipeline.why(self.first + row)
    }

    /// With those before `first`.
    #[cfg(feature = "arrow")]
    pub(crate) fn raw(&self) -> &headwater_results {
        self.pulled().raw()
    }

    fn pulled(&self) -> &Pulled {
        self.pipeline.pulled.as_ref().expect("results were pulled")
    }
}

impl fmt::Debug for Results<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.rows().fmt(f)
    }
}

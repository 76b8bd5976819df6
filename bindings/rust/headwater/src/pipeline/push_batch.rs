//! Giving a pipeline many rows at once.

use std::sync::Arc;

use headwater_sys::*;

use crate::to_row::Transposed;
use crate::{Batch, Pipeline, Result, Source, ToRow, ffi};

/// How many structs are turned into columns at a time, so that the columns stay in the cache.
const CHUNK_ROWS: usize = 4096;

impl Pipeline {
    /// Offers many structs, which is faster than one at a time. Returns how many were taken, as
    /// [`push_batch`](Self::push_batch) does.
    pub fn push_rows<R: ToRow>(&mut self, source: Source, rows: &[R]) -> Result<usize> {
        let mut taken = 0;
        loop {
            let chunk = &rows[taken..rows.len().min(taken + CHUNK_ROWS)];
            let more = self
                .push_chunk(source, chunk)
                .map_err(|error| error.after_rows(taken))?;
            taken += more;
            if more < chunk.len() || taken == rows.len() {
                return Ok(taken);
            }
        }
    }

    /// Offers columns, and returns how many rows were taken. That falls short only at the
    /// `memory_limit`, if pulling would make room: pull, then offer the rest.
    pub fn push_batch(&mut self, source: Source, batch: &Batch) -> Result<usize> {
        // SAFETY: a `Batch` has checked its lengths and offsets.
        batch.with_raw(|batch| unsafe {
            self.push_many(source, |pipeline, source, taken| {
                headwater_pipeline_push(pipeline, source, batch, taken)
            })
        })
    }

    /// As [`push_batch`](Self::push_batch), but cheaper with provenance on: the pipeline may keep
    /// `cells` in place of a copy. `batch` says where the columns lie in them.
    ///
    /// The pipeline drops its reference inside this call or a later one. Keep a clone to offer the
    /// rest if this falls short, or to reuse the memory once [`Arc::get_mut`] allows. Batches of
    /// 1,024 to 4,096 rows suit best.
    pub fn push_owned<Cells: Send + Sync + 'static>(
        &mut self,
        source: Source,
        cells: Arc<Cells>,
        batch: impl for<'a> FnOnce(&'a Cells) -> Result<Batch<'a>>,
    ) -> Result<usize> {
        // SAFETY: the columns are static or borrow from the cells, which nothing can change or move
        // while the library has its reference. It finalizes that once, even if the push fails.
        batch(&cells)?.with_raw(|batch| unsafe {
            self.push_many(source, |pipeline, source, taken| {
                let owner = headwater_owner {
                    size: size_of::<headwater_owner>(),
                    context: Arc::into_raw(cells.clone()).expose_provenance(),
                    finalize: Some(drop_cells::<Cells>),
                };
                headwater_pipeline_push_owned(pipeline, source, batch, &owner, taken)
            })
        })
    }

    /// Safety: `push` is a call of the library's that counts the rows it takes.
    pub(crate) unsafe fn push_many(
        &mut self,
        source: Source,
        push: impl FnOnce(*mut headwater_pipeline, headwater_source, *mut usize) -> *mut headwater_error,
    ) -> Result<usize> {
        let mut taken = 0;
        // SAFETY: the caller's promise.
        let outcome =
            unsafe { ffi::check(push(self.raw.get(), self.find(source)?.raw, &mut taken)) };
        outcome
            .map(|()| taken)
            .map_err(|error| error.after_rows(taken))
    }

    fn push_chunk<R: ToRow>(&mut self, source: Source, rows: &[R]) -> Result<usize> {
        let order = self.find(source)?.order_of::<R>()?;
        let columns = Transposed::new(rows, order.iter().copied())?;
        self.push_owned(source, Arc::new(columns), Transposed::batch)
    }
}

unsafe extern "C" fn drop_cells<Cells>(context: usize) {
    // SAFETY: the context is a reference that `push_owned` gave away.
    let cells = unsafe { Arc::from_raw(std::ptr::with_exposed_provenance::<Cells>(context)) };
    ffi::ignore_panic(|| drop(cells));
}

//! Record batches, through the Arrow C Data Interface.

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi, to_ffi};
use arrow_array::{Array, RecordBatch, StructArray};
use headwater_sys::*;

use crate::{Error, ErrorKind, Pipeline, Result, Results, Source, ffi};

impl Pipeline {
    /// As [`push_batch`](Self::push_batch), with columns matched by name. Needs the feature `arrow`.
    pub fn push_arrow(&mut self, source: Source, batch: &RecordBatch) -> Result<usize> {
        let data = StructArray::from(batch.clone()).into_data();
        let (array, schema) = to_ffi(&data).map_err(|error| Error::invalid(error.to_string()))?;
        let (array, schema) = ((&raw const array).cast(), (&raw const schema).cast());
        // SAFETY: the array is valid and of that schema, and both outlive the call.
        unsafe {
            self.push_many(source, |pipeline, source, taken| {
                headwater_pipeline_push_arrow(pipeline, source, schema, array, taken)
            })
        }
    }
}

impl Results<'_> {
    /// Copies their columns. Needs the feature `arrow`.
    pub fn to_arrow(&self) -> Result<RecordBatch> {
        // SAFETY: the results are the library's.
        let all = unsafe {
            receive(|schema, array| headwater_results_to_arrow(self.raw(), schema, array))
        }?;
        Ok(all.slice(self.first, all.num_rows() - self.first))
    }

    /// Explains them all at once, with a row for each. `headwater.h` gives the columns. Needs the
    /// feature `arrow`.
    pub fn why_arrow(&mut self) -> Result<RecordBatch> {
        let (pipeline, count) = (
            self.pipeline.raw.get(),
            self.raw().batch.row_count - self.first,
        );
        // SAFETY: the pipeline is ours alone.
        unsafe {
            receive(|schema, array| {
                headwater_pipeline_why_arrow(pipeline, self.first, count, schema, array)
            })
        }
    }
}

/// Safety: `fill` is a call of the library's that gives a struct array.
unsafe fn receive(
    fill: impl FnOnce(*mut ArrowSchema, *mut ArrowArray) -> *mut headwater_error,
) -> Result<RecordBatch> {
    let (mut array, mut schema) = (FFI_ArrowArray::empty(), FFI_ArrowSchema::empty());
    // SAFETY: the library fills both as the interface requires, and they release themselves.
    let data = unsafe {
        ffi::check(fill((&raw mut schema).cast(), (&raw mut array).cast()))?;
        from_ffi(array, &schema)
    };
    let data = data.map_err(|error| Error::new(ErrorKind::Internal, error.to_string()))?;
    Ok(StructArray::from(data).into())
}

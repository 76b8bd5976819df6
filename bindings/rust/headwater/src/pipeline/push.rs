//! Giving a pipeline rows.

use headwater_sys::*;

use crate::to_row::{lend_row, transpose};
use crate::{Batch, Error, Pipeline, Result, Stream, Timestamp, ToRow, Type, Value, ffi};

/// How many structs are turned into columns at a time, so that the columns stay in the cache.
const CHUNK_ROWS: usize = 4096;

/// An opened partition of a table. Each has its own row numbers and watermark.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    pipeline: u64,
    place: usize,
}

pub(super) struct OpenSource {
    pub(super) raw: headwater_source,
    table: Stream,
    // Of the struct that was pushed last: its fields, and the field for each of the table's columns.
    fields: Option<&'static [(&'static str, Type)]>,
    order: Vec<usize>,
}

impl OpenSource {
    #[inline]
    fn order_of<R: ToRow>(&mut self) -> Result<&[usize]> {
        if !self
            .fields
            .is_some_and(|last| std::ptr::eq(last, R::COLUMNS) || last == R::COLUMNS)
        {
            let place_of = |(column, _)| {
                R::COLUMNS
                    .iter()
                    .position(|&(field, _)| field == column)
                    .ok_or_else(|| {
                        let (row, table) = (std::any::type_name::<R>(), self.table.name());
                        Error::invalid(format!("{row} has no field for column {column} of {table}"))
                    })
            };
            self.order = self.table.columns().map(place_of).collect::<Result<_>>()?;
            self.fields = Some(R::COLUMNS);
        }
        Ok(&self.order)
    }
}

impl Pipeline {
    /// Opens a partition of a table. Open them all before the table's first row, or time may pass
    /// the later ones by.
    pub fn open_source(&mut self, table: &str, partition: u32) -> Result<Source> {
        let (pipeline, name) = (self.raw.get(), ffi::text(table));
        // SAFETY: the pipeline is ours alone.
        let raw = unsafe {
            ffi::fetch(|source| headwater_pipeline_open_source(pipeline, name, partition, source))
        }?;
        let Some(table) = self
            .streams
            .iter()
            .find(|stream| stream.name() == table)
            .cloned()
        else {
            return Err(Error::invalid(format!(
                "the query spells {table} otherwise"
            )));
        };
        self.sources.push(OpenSource {
            raw,
            table,
            fields: None,
            order: Vec::new(),
        });
        Ok(Source {
            pipeline: self.serial,
            place: self.sources.len() - 1,
        })
    }

    /// Offers one struct, whose fields are matched to the table's columns by name. A late, future
    /// or malformed row is taken too, and becomes a [`Rejection`](crate::Rejection).
    pub fn push<R: ToRow>(&mut self, source: Source, row: &R) -> Result<()> {
        let pipeline = self.raw.get();
        let source = self.find(source)?;
        let (raw, order) = (source.raw, source.order_of::<R>()?);
        // SAFETY: the pipeline is ours alone.
        unsafe {
            push_row(pipeline, raw, order.len(), |column| {
                row.value(order[column])
            })
        }
    }

    /// As [`push`](Self::push), for cells in the table's order.
    pub fn push_values(&mut self, source: Source, values: &[Value]) -> Result<()> {
        let source = self.find(source)?.raw;
        // SAFETY: the pipeline is ours alone.
        unsafe {
            push_row(self.raw.get(), source, values.len(), |column| {
                values[column]
            })
        }
    }

    /// Offers many structs, which is much faster than one at a time. Returns how many were taken,
    /// as [`push_batch`](Self::push_batch) does.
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
        batch.lend(|batch| {
            // SAFETY: a `Batch` has checked its lengths and offsets.
            unsafe {
                self.push_many(source, |pipeline, source, taken| {
                    headwater_pipeline_push(pipeline, source, batch, taken)
                })
            }
        })
    }

    /// Accounts for a row that you could not read. With no `number`, it counts on from the last.
    pub fn push_malformed(
        &mut self,
        source: Source,
        number: Option<u64>,
        message: &str,
    ) -> Result<()> {
        let source = self.find(source)?.raw;
        let (number, message) = (ffi::optional(number.as_ref()), ffi::text(message));
        // SAFETY: the pipeline is ours alone, and the arguments outlive the call.
        unsafe {
            ffi::check(headwater_pipeline_push_malformed(
                self.raw.get(),
                source,
                number,
                message,
            ))
        }
    }

    /// Promises that the source has no more rows before `watermark`.
    pub fn advance(&mut self, source: Source, watermark: Timestamp) -> Result<()> {
        let (source, watermark) = (self.find(source)?.raw, watermark.as_micros());
        // SAFETY: the pipeline is ours alone.
        unsafe {
            ffi::check(headwater_pipeline_advance(
                self.raw.get(),
                source,
                watermark,
            ))
        }
    }

    /// Stops the source from holding time back, until its next row.
    pub fn idle(&mut self, source: Source) -> Result<()> {
        // SAFETY: the pipeline is ours alone.
        unsafe {
            ffi::check(headwater_pipeline_idle(
                self.raw.get(),
                self.find(source)?.raw,
            ))
        }
    }

    /// Promises that the source has no more rows. Close lookup tables before pushing to others.
    pub fn close_source(&mut self, source: Source) -> Result<()> {
        let source = self.find(source)?.raw;
        // SAFETY: the pipeline is ours alone.
        unsafe { ffi::check(headwater_pipeline_close_source(self.raw.get(), source)) }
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
        let columns = transpose(rows, self.find(source)?.order_of::<R>()?.iter().copied())?;
        self.push_batch(source, &Batch::of_buffers(rows.len(), &columns)?)
    }

    #[inline]
    pub(super) fn find(&mut self, source: Source) -> Result<&mut OpenSource> {
        if source.pipeline != self.serial {
            return Err(Error::invalid("the source belongs to another pipeline"));
        }
        Ok(&mut self.sources[source.place])
    }
}

/// Safety: no other call on the pipeline is running.
#[inline]
unsafe fn push_row<'a>(
    pipeline: *mut headwater_pipeline,
    source: headwater_source,
    count: usize,
    cell: impl Fn(usize) -> Value<'a>,
) -> Result<()> {
    // SAFETY: the caller's promise.
    lend_row(count, cell, |row| unsafe {
        ffi::check(headwater_pipeline_push_row(
            pipeline,
            source,
            row.as_ptr(),
            row.len(),
        ))
    })
}

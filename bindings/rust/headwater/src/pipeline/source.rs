//! A pipeline's sources, and their watermarks.

use headwater_sys::*;

use crate::{Error, Pipeline, Result, Stream, Timestamp, ToRow, Type, ffi};

/// An opened partition of a table. Each has its own row numbers and watermark.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    pipeline: u64,
    index: usize,
}

pub(super) struct OpenSource {
    pub(super) raw: headwater_source,
    table: Stream,
    given: Vec<String>, // the table's columns that are not generated
    // Of the struct that was pushed last: its fields, and the field for each of `given`.
    fields: Option<&'static [(&'static str, Type)]>,
    order: Vec<usize>,
}

impl OpenSource {
    /// The field of `R` for each of the table's columns that is not generated.
    #[inline]
    pub(super) fn order_of<R: ToRow>(&mut self) -> Result<&[usize]> {
        if !self
            .fields
            .is_some_and(|last| std::ptr::eq(last, R::COLUMNS))
        {
            self.match_fields(R::COLUMNS, std::any::type_name::<R>())?;
        }
        Ok(&self.order)
    }

    fn match_fields(&mut self, fields: &'static [(&'static str, Type)], row: &str) -> Result<()> {
        // One constant may have several addresses.
        if self.fields != Some(fields) {
            let index_of = |column: &String| {
                let index = fields.iter().position(|&(field, _)| field == column);
                index.ok_or_else(|| {
                    let table = self.table.name();
                    Error::invalid(format!("{row} has no field for column {column} of {table}"))
                })
            };
            self.order = self.given.iter().map(index_of).collect::<Result<_>>()?;
        }
        self.fields = Some(fields);
        Ok(())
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
        let mut given = Vec::new();
        for (column, _) in table.columns() {
            if self.table_option(table.name(), &format!("{column}.generated"))? != "true" {
                given.push(column.to_owned());
            }
        }
        self.sources.push(OpenSource {
            raw,
            table,
            given,
            fields: None,
            order: Vec::new(),
        });
        Ok(Source {
            pipeline: self.serial,
            index: self.sources.len() - 1,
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

    #[inline]
    pub(super) fn find(&mut self, source: Source) -> Result<&mut OpenSource> {
        if source.pipeline != self.serial {
            return Err(Error::invalid("the source belongs to another pipeline"));
        }
        Ok(&mut self.sources[source.index])
    }
}

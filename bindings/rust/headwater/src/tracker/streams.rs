//! A tracker's tables and views, each of one of the program's structs.

use std::fmt;
use std::marker::PhantomData;

use headwater_sys::*;

use super::traced::with_raw_handles;
use crate::stream::RawStream;
use crate::to_row::{Transposed, with_raw_row};
use crate::{Handle, Result, StreamKind, Timestamp, ToRow, Traced, Tracker, ffi};

macro_rules! stream {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        pub struct $name<R> {
            tracker: Tracker,
            source: headwater_source,
            row: PhantomData<fn(R) -> R>,
        }

        impl<R> Clone for $name<R> {
            fn clone(&self) -> Self {
                Self { tracker: self.tracker.clone(), ..*self }
            }
        }

        impl<R> fmt::Debug for $name<R> {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                write!(f, "{}<{}>", stringify!($name), std::any::type_name::<R>())
            }
        }
    };
}

stream! {
    /// A partition of a tracker's table, whose rows are inputs.
    Table
}
stream! {
    /// A tracker's view, whose rows are steps on the way to results.
    View
}
stream! {
    /// A tracker's view whose rows are results.
    Output
}

impl Tracker {
    /// Declares a partition of a table. Without a field marked `#[headwater(event_time)]`, it is a
    /// lookup table, whose rows have no time. A stream's name has no '.' or ':'.
    pub fn table<R: ToRow>(&self, name: &str, partition: u32) -> Result<Table<R>> {
        let source = self.declare::<R>(name, StreamKind::Table, partition)?;
        Ok(Table {
            tracker: self.clone(),
            source,
            row: PhantomData,
        })
    }

    /// Declares a view.
    pub fn view<R: ToRow>(&self, name: &str) -> Result<View<R>> {
        let source = self.declare::<R>(name, StreamKind::View, 0)?;
        Ok(View {
            tracker: self.clone(),
            source,
            row: PhantomData,
        })
    }

    /// Declares an output.
    pub fn output<R: ToRow>(&self, name: &str) -> Result<Output<R>> {
        let source = self.declare::<R>(name, StreamKind::Output, 0)?;
        Ok(Output {
            tracker: self.clone(),
            source,
            row: PhantomData,
        })
    }

    fn declare<R: ToRow>(
        &self,
        name: &str,
        kind: StreamKind,
        partition: u32,
    ) -> Result<headwater_source> {
        let event_time = R::EVENT_TIME.filter(|_| kind == StreamKind::Table);
        let columns = R::COLUMNS.iter().copied();
        let stream = RawStream::new(name, kind, columns, R::DIGITS, event_time);
        // SAFETY: the stream outlives the call.
        unsafe {
            ffi::fetch(|to| headwater_tracker_declare(self.raw.get(), &stream.raw, partition, to))
        }
    }
}

#[inline]
fn with_raw_struct<R: ToRow, T>(row: &R, call: impl FnOnce(&[headwater_value]) -> T) -> T {
    with_raw_row(R::COLUMNS.len(), |column| row.value(column), call)
}

impl<R: ToRow> Table<R> {
    /// Makes an input of the row, numbered by its `number` field or else after the last.
    pub fn input(&self, row: R) -> Result<Traced<R>> {
        self.input_as(row.row_number().as_ref(), row)
    }

    /// Makes an input with your own number, such as Kafka's offset. One that is still held is refused.
    pub fn input_numbered(&self, number: u64, row: R) -> Result<Traced<R>> {
        self.input_as(Some(&number), row)
    }

    /// Makes an input of every row, or of none.
    pub fn input_batch(&self, rows: Vec<R>) -> Result<Vec<Traced<R>>> {
        let (tracker, table) = (self.tracker.raw.get(), self.source);
        let columns = Transposed::new(&rows, 0..R::COLUMNS.len())?;
        // SAFETY: the call makes a handle for each row of the batch.
        let handles = columns.batch()?.with_raw(|batch| unsafe {
            Tracker::make_handles(batch.row_count, |made| {
                headwater_tracker_input_batch(tracker, table, batch, made)
            })
        })?;
        Ok(rows
            .into_iter()
            .zip(handles)
            .map(|(row, handle)| Traced::new(row, handle))
            .collect())
    }

    /// Has the feed say that rows of the partition may have been lost, with times within the bounds.
    pub fn missing(&self, from: Option<Timestamp>, to: Option<Timestamp>) -> Result<()> {
        self.tracker.missing(self.source, from, to)
    }

    #[inline]
    fn input_as(&self, number: Option<&u64>, row: R) -> Result<Traced<R>> {
        let (tracker, table, number) = (self.tracker.raw.get(), self.source, ffi::optional(number));
        // SAFETY: the arguments outlive the call.
        let handle = with_raw_struct(&row, |row| unsafe {
            Handle::make(|made| {
                headwater_tracker_input(tracker, table, number, row.as_ptr(), row.len(), made)
            })
        })?;
        Ok(Traced::new(row, handle))
    }
}

impl<R: ToRow> View<R> {
    /// Records a step that was made from the parents. A map or a filter needs none.
    pub fn derive(&self, time: Timestamp, row: R, parents: &[&Handle]) -> Result<Traced<R>> {
        let handle = with_raw_struct(&row, |row| {
            self.tracker
                .derive_row(self.source, time.as_micros(), row, parents)
        })?;
        Ok(Traced::new(row, handle))
    }
}

impl<R: ToRow> Output<R> {
    /// Records a result that was made from the parents, and sends it to the feed. Returns it with
    /// its number. Its time must not be before the tracker's watermark.
    pub fn emit(&self, time: Timestamp, row: R, parents: &[&Handle]) -> Result<(u64, Traced<R>)> {
        let (tracker, time, mut number) = (self.tracker.raw.get(), time.as_micros(), 0);
        let handle = with_raw_struct(&row, |row| {
            // SAFETY: the row and the parents outlive the call.
            with_raw_handles(parents, |parents| unsafe {
                Handle::make(|made| {
                    headwater_tracker_emit(
                        tracker,
                        self.source,
                        time,
                        row.as_ptr(),
                        row.len(),
                        parents.as_ptr(),
                        parents.len(),
                        &mut number,
                        made,
                    )
                })
            })
        })?;
        Ok((number, Traced::new(row, handle)))
    }

    /// Has the feed say that results may have been lost, with times within the bounds.
    pub fn missing(&self, from: Option<Timestamp>, to: Option<Timestamp>) -> Result<()> {
        self.tracker.missing(self.source, from, to)
    }
}

//! The program's structs on their way in.

use headwater_sys::headwater_value;

use crate::column_buffer::ColumnBuffer;
use crate::{Batch, Error, Result, Type, Value, ffi};

/// A struct that can be a row. Derive it.
pub trait ToRow {
    /// The name and type of each column.
    const COLUMNS: &'static [(&'static str, Type)];
    /// The column that holds the time of a tracker's inputs. A pipeline's SQL names its own.
    const EVENT_TIME: Option<usize> = None;
    /// The index, precision and scale of each `DECIMAL` column of a tracker's stream. A pipeline's
    /// SQL gives its own.
    const DIGITS: &'static [(usize, u8, u8)] = &[];

    /// The cell at this index of [`COLUMNS`](Self::COLUMNS).
    fn value(&self, column: usize) -> Value<'_>;

    /// The row's own number, such as Kafka's offset. Without one, it counts on from the last.
    fn row_number(&self) -> Option<u64> {
        None
    }
}

impl<R: ToRow> ToRow for &R {
    const COLUMNS: &'static [(&'static str, Type)] = R::COLUMNS;
    const EVENT_TIME: Option<usize> = R::EVENT_TIME;
    const DIGITS: &'static [(usize, u8, u8)] = R::DIGITS;

    fn value(&self, column: usize) -> Value<'_> {
        R::value(self, column)
    }

    fn row_number(&self) -> Option<u64> {
        R::row_number(self)
    }
}

/// Passes `count` cells to a C call.
#[inline]
pub(crate) fn with_raw_row<'a, T>(
    count: usize,
    cell: impl Fn(usize) -> Value<'a>,
    call: impl FnOnce(&[headwater_value]) -> T,
) -> T {
    ffi::with_array(count, |column| cell(column).to_raw(), call)
}

/// A copy of some structs, as columns.
pub(crate) struct Transposed {
    len: usize,
    columns: Vec<ColumnBuffer>,
    numbers: Vec<u64>, // empty if the rows have none
}

impl Transposed {
    pub fn new<R: ToRow>(rows: &[R], columns: impl Iterator<Item = usize>) -> Result<Self> {
        let copy = |column: usize| {
            let (name, kind) = R::COLUMNS[column];
            ColumnBuffer::collect(kind, rows.iter().map(|row| row.value(column)))
                .map_err(|error| error.about(name))
        };
        let numbers: Vec<_> = rows.iter().filter_map(R::row_number).collect();
        if !numbers.is_empty() && numbers.len() != rows.len() {
            return Err(Error::invalid("some of the rows have numbers, but not all"));
        }
        Ok(Self {
            len: rows.len(),
            columns: columns.map(copy).collect::<Result<_>>()?,
            numbers,
        })
    }

    pub fn batch(&self) -> Result<Batch<'_>> {
        let batch = Batch::of_len(
            self.len,
            self.columns.iter().map(ColumnBuffer::column).collect(),
        )?;
        if self.numbers.is_empty() {
            return Ok(batch);
        }
        batch.with_numbers(&self.numbers)
    }
}

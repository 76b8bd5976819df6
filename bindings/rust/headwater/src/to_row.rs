//! The program's structs on their way in.

use headwater_sys::headwater_value;

use crate::column_buffer::ColumnBuffer;
use crate::{Result, Type, Value};

/// A struct that can be a row. Derive it.
pub trait ToRow {
    /// The name and type of each column.
    const COLUMNS: &'static [(&'static str, Type)];
    /// The column that holds the time of a tracker's inputs. A pipeline's SQL names its own.
    const EVENT_TIME: Option<usize> = None;

    /// The cell at this place in [`COLUMNS`](Self::COLUMNS).
    fn value(&self, column: usize) -> Value<'_>;
}

impl<R: ToRow> ToRow for &R {
    const COLUMNS: &'static [(&'static str, Type)] = R::COLUMNS;
    const EVENT_TIME: Option<usize> = R::EVENT_TIME;

    fn value(&self, column: usize) -> Value<'_> {
        R::value(self, column)
    }
}

/// Lends `count` cells to a C call. A short row needs no allocation.
#[inline]
pub(crate) fn lend_row<'a, T>(
    count: usize,
    cell: impl Fn(usize) -> Value<'a>,
    call: impl FnOnce(&[headwater_value]) -> T,
) -> T {
    match [Value::Null.to_raw(); 8].get_mut(..count) {
        Some(short) => {
            for (column, raw) in short.iter_mut().enumerate() {
                *raw = cell(column).to_raw();
            }
            call(short)
        }
        None => call(
            &(0..count)
                .map(|column| cell(column).to_raw())
                .collect::<Vec<_>>(),
        ),
    }
}

/// Copies these columns of the rows.
pub(crate) fn transpose<R: ToRow>(
    rows: &[R],
    columns: impl Iterator<Item = usize>,
) -> Result<Vec<ColumnBuffer>> {
    let copy = |column: usize| {
        let (name, kind) = R::COLUMNS[column];
        ColumnBuffer::collect(kind, rows.iter().map(|row| row.value(column)))
            .map_err(|error| error.about(name))
    };
    columns.map(copy).collect()
}

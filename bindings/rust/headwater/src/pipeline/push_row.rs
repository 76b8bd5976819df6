//! Giving a pipeline one row, without allocating.

use std::ptr;

use headwater_sys::*;

use crate::to_row::with_raw_row;
use crate::{Pipeline, Result, Source, ToRow, Type, Value, ffi};

impl Pipeline {
    /// Offers one struct, whose fields are matched to the table's columns by name. A late, future
    /// or malformed row is taken too, and becomes a [`Rejection`](crate::Rejection). A generated
    /// column needs no field.
    #[inline]
    pub fn push<R: ToRow>(&mut self, source: Source, row: &R) -> Result<()> {
        let pipeline = self.raw.get();
        let source = self.find(source)?;
        let (source, order) = (source.raw, source.order_of::<R>()?);
        let cell = |column: usize| row.value(order[column]);
        let kind = |column: usize| R::COLUMNS[order[column]].1;
        // SAFETY: the pipeline is ours alone, and the cells outlive the call.
        with_raw_row(order.len(), cell, |cells| unsafe {
            match row.row_number() {
                Some(number) => push_numbered(pipeline, source, cells, kind, number),
                None => push_cells(pipeline, source, cells),
            }
        })
    }

    /// As [`push`](Self::push), for cells in the table's order. Leave out all the generated
    /// columns, or none; their cells are ignored.
    #[inline]
    pub fn push_values(&mut self, source: Source, values: &[Value]) -> Result<()> {
        let (pipeline, source) = (self.raw.get(), self.find(source)?.raw);
        // SAFETY: as above.
        let push = |cells: &_| unsafe { push_cells(pipeline, source, cells) };
        with_raw_row(values.len(), |column| values[column], push)
    }
}

/// Safety: no other call on the pipeline is running, and the cells' text is alive.
#[inline]
unsafe fn push_cells(
    pipeline: *mut headwater_pipeline,
    source: headwater_source,
    cells: &[headwater_value],
) -> Result<()> {
    let (first, count) = (cells.as_ptr(), cells.len());
    // SAFETY: the caller's promise.
    unsafe { ffi::check(headwater_pipeline_push_row(pipeline, source, first, count)) }
}

/// Only a batch can carry a row's number. `kind` gives the type of a column whose cell is `NULL`.
///
/// Safety: as for [`push_cells`].
unsafe fn push_numbered(
    pipeline: *mut headwater_pipeline,
    source: headwater_source,
    cells: &[headwater_value],
    kind: impl Fn(usize) -> Type,
    number: u64,
) -> Result<()> {
    // A cell too long for an offset is over the limit on a row's size either way.
    let span = |column: usize| [0, cells[column].text.size.try_into().unwrap_or(u32::MAX)];
    ffi::with_array(cells.len(), span, |offsets| {
        let column = |index: usize| as_column(&cells[index], kind(index), &offsets[index]);
        ffi::with_array(cells.len(), column, |columns| {
            let batch = headwater_batch {
                row_count: 1,
                column_count: columns.len(),
                columns: columns.as_ptr(),
                numbers: &number,
            };
            // SAFETY: the caller's promise. Each column has one cell.
            unsafe {
                ffi::check(headwater_pipeline_push(
                    pipeline,
                    source,
                    &batch,
                    ptr::null_mut(),
                ))
            }
        })
    })
}

/// The answer borrows from the cell and the offsets.
fn as_column(cell: &headwater_value, kind: Type, offsets: &[u32; 2]) -> headwater_column {
    static FLAGS: [u8; 2] = [0, 1];
    let is_null = cell.type_ == HEADWATER_NULL;
    let type_ = if is_null { kind as u32 } else { cell.type_ };
    headwater_column {
        type_,
        reserved: 0,
        values: match Type::from_raw(type_) {
            Type::Boolean => ptr::from_ref(&FLAGS[usize::from(cell.integer != 0)]).cast(),
            Type::Double => ptr::from_ref(&cell.real).cast(),
            Type::Text | Type::Bytes | Type::Decimal => cell.text.data.cast(),
            Type::BigInt | Type::Timestamp | Type::Unknown => ptr::from_ref(&cell.integer).cast(),
        },
        offsets: offsets.as_ptr(),
        nulls: if is_null { &FLAGS[1] } else { ptr::null() },
    }
}

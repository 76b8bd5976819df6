use std::ops::Range;

use headwater_sys::{headwater_explanation, headwater_row};

use crate::stream::StreamCache;
use crate::{Id, Timestamp, Value, ffi};

/// A copy of some rows. Parents are indices into it, so no depth of ancestry needs recursion.
#[derive(Default)]
pub(crate) struct Store {
    pub entries: Vec<Entry>,
    cells: Vec<Cell>,
    text: String,
    bytes: Vec<u8>,
    parents: Vec<usize>,
}

pub(crate) struct Entry {
    pub id: Id,
    pub time: Option<Timestamp>,
    cells: Range<usize>,
    parents: Range<usize>,
}

enum Cell {
    Short(Value<'static>),
    Text(Range<usize>),
    Bytes(Range<usize>),
    Decimal(Range<usize>),
}

impl Store {
    /// Holds the result, then the steps, then the inputs.
    ///
    /// Safety: `raw` is the library's.
    pub unsafe fn of_explanation(raw: &headwater_explanation, streams: &mut StreamCache) -> Self {
        let mut store = Self::default();
        // SAFETY: the caller's promise. A parent is one of the steps or the inputs.
        unsafe {
            let steps = ffi::slice(raw.steps, raw.step_count);
            let inputs = ffi::slice(raw.inputs, raw.input_count);
            let index_of = |&parent: &*const headwater_row| {
                if steps.as_ptr_range().contains(&parent) {
                    1 + parent.offset_from(raw.steps) as usize
                } else {
                    1 + steps.len() + parent.offset_from(raw.inputs) as usize
                }
            };
            store.entries.reserve(1 + steps.len() + inputs.len());
            for row in [&*raw.result].into_iter().chain(steps).chain(inputs) {
                let parents = ffi::slice(row.parents, row.parent_count);
                store.push_raw(row, parents.iter().map(index_of), streams);
            }
        }
        store
    }

    /// Safety: `row` is the library's.
    pub unsafe fn push_raw(
        &mut self,
        row: &headwater_row,
        parents: impl IntoIterator<Item = usize>,
        streams: &mut StreamCache,
    ) {
        // SAFETY: the caller's promise. A row has a value for each column of its stream.
        unsafe {
            let values = ffi::slice(row.values, (*row.id.stream).column_count);
            let values = values.iter().map(|value| Value::from_raw(value));
            self.push(streams.id(&row.id), row.time, values, parents);
        }
    }

    pub fn push<'a>(
        &mut self,
        id: Id,
        time: i64,
        values: impl Iterator<Item = Value<'a>>,
        parents: impl IntoIterator<Item = usize>,
    ) {
        let (first_cell, first_parent) = (self.cells.len(), self.parents.len());
        for value in values {
            let cell = self.copy(value);
            self.cells.push(cell);
        }
        self.parents.extend(parents);
        self.entries.push(Entry {
            id,
            time: Timestamp::from_raw(time),
            cells: first_cell..self.cells.len(),
            parents: first_parent..self.parents.len(),
        });
    }

    fn copy(&mut self, value: Value) -> Cell {
        Cell::Short(match value {
            Value::Text(text) => return Cell::Text(self.copy_text(text)),
            Value::Decimal(digits) => return Cell::Decimal(self.copy_text(digits)),
            Value::Bytes(bytes) => {
                self.bytes.extend_from_slice(bytes);
                return Cell::Bytes(self.bytes.len() - bytes.len()..self.bytes.len());
            }
            Value::Null => Value::Null,
            Value::Boolean(cell) => Value::Boolean(cell),
            Value::BigInt(cell) => Value::BigInt(cell),
            Value::Double(cell) => Value::Double(cell),
            Value::Timestamp(cell) => Value::Timestamp(cell),
            Value::Unknown => Value::Unknown,
        })
    }

    fn copy_text(&mut self, text: &str) -> Range<usize> {
        self.text.push_str(text);
        self.text.len() - text.len()..self.text.len()
    }

    pub fn values(&self, index: usize) -> impl ExactSizeIterator<Item = Value<'_>> {
        self.cells[self.entries[index].cells.clone()]
            .iter()
            .map(|cell| match cell {
                Cell::Short(value) => *value,
                Cell::Text(range) => Value::Text(&self.text[range.clone()]),
                Cell::Decimal(range) => Value::Decimal(&self.text[range.clone()]),
                Cell::Bytes(range) => Value::Bytes(&self.bytes[range.clone()]),
            })
    }

    pub fn parents(&self, index: usize) -> &[usize] {
        &self.parents[self.entries[index].parents.clone()]
    }
}

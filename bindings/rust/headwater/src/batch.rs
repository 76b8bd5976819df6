use headwater_sys::headwater_batch;

use crate::column::require_len;
use crate::{Column, Result, ffi};

/// Rows, as borrowed columns of one length.
#[derive(Clone, Debug)]
pub struct Batch<'a> {
    len: usize,
    columns: Vec<Column<'a>>,
    numbers: Option<&'a [u64]>,
}

impl<'a> Batch<'a> {
    /// Takes the columns in their table's order. Fails if their lengths differ.
    pub fn new(columns: impl IntoIterator<Item = Column<'a>>) -> Result<Self> {
        let columns = Vec::from_iter(columns);
        Self::of_len(columns.first().map_or(0, Column::len), columns)
    }

    /// Gives the rows your own numbers, such as Kafka's offsets. They should not repeat.
    pub fn with_numbers(mut self, numbers: &'a [u64]) -> Result<Self> {
        require_len("numbers", numbers.len(), self.len)?;
        self.numbers = Some(numbers);
        Ok(self)
    }

    /// How many rows it has.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no rows.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Its columns.
    pub fn columns(&self) -> &[Column<'a>] {
        &self.columns
    }

    /// Each row's number, if it has been given one.
    pub fn numbers(&self) -> Option<&'a [u64]> {
        self.numbers
    }

    /// The rows after the first so many: what is left to offer when a push falls short.
    #[must_use]
    pub fn skip(&self, rows: usize) -> Self {
        let rows = rows.min(self.len);
        Self {
            len: self.len - rows,
            columns: self
                .columns
                .iter()
                .map(|column| column.skip(rows))
                .collect(),
            numbers: self.numbers.map(|numbers| &numbers[rows..]),
        }
    }

    pub(crate) fn of_len(len: usize, columns: Vec<Column<'a>>) -> Result<Self> {
        columns
            .iter()
            .try_for_each(|column| require_len("cells", column.len(), len))?;
        Ok(Self {
            len,
            columns,
            numbers: None,
        })
    }

    /// Safety: `raw` is the library's, and lasts for `'a`.
    pub(crate) unsafe fn from_raw(raw: &headwater_batch) -> Self {
        let len = raw.row_count;
        // SAFETY: the caller's promise.
        unsafe {
            let columns = ffi::slice(raw.columns, raw.column_count);
            Self {
                len,
                columns: columns
                    .iter()
                    .map(|&column| Column::from_raw(column, len))
                    .collect(),
                numbers: (!raw.numbers.is_null()).then(|| ffi::slice(raw.numbers, len)),
            }
        }
    }

    pub(crate) fn with_raw<T>(&self, call: impl FnOnce(&headwater_batch) -> T) -> T {
        let columns: Vec<_> = self.columns.iter().map(Column::raw).collect();
        call(&headwater_batch {
            row_count: self.len,
            column_count: columns.len(),
            columns: columns.as_ptr(),
            numbers: self.numbers.map_or(std::ptr::null(), <[u64]>::as_ptr),
        })
    }
}

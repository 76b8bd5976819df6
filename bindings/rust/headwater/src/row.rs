//! Rows on their way out. They are copies, so they outlive whatever made them.

mod print;
mod store;

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use headwater_sys::*;

use crate::ffi::Owned;
use crate::stream::StreamCache;
use crate::{Error, ErrorKind, FromValue, Id, Result, Timestamp, Value};
pub(crate) use store::Store;

/// An input, a step or a result. Cloning it is cheap; it shares memory with the rows it came with.
#[derive(Clone)]
pub struct Row {
    store: Arc<Store>,
    index: usize,
}

/// A struct that can be read from a row. Derive it.
pub trait FromRow<'a>: Sized {
    /// Fails if a column is missing, or does not fit its field.
    fn from_row(row: &'a Row) -> Result<Self>;
}

impl Row {
    /// Its id, which also gives its stream.
    pub fn id(&self) -> &Id {
        &self.store.entries[self.index].id
    }

    /// Its time. A lookup table's row has none.
    pub fn time(&self) -> Option<Timestamp> {
        self.store.entries[self.index].time
    }

    /// Its cells, in its stream's order.
    pub fn values(&self) -> impl ExactSizeIterator<Item = Value<'_>> {
        self.store.values(self.index)
    }

    /// The cell in the column of this name.
    pub fn get<'a, T: FromValue<'a>>(&'a self, column: &str) -> Result<T> {
        let stream = self.id().stream();
        let index = stream.columns().position(|(name, _)| name == column);
        let Some(value) = index.and_then(|index| self.values().nth(index)) else {
            let message = format!("{} has no column {column}", stream.name());
            return Err(Error::new(ErrorKind::NotFound, message));
        };
        T::from_value(value).map_err(|error| error.about(format_args!("{column} of {}", self.id())))
    }

    /// The row as one of your structs.
    pub fn to<'a, T: FromRow<'a>>(&'a self) -> Result<T> {
        T::from_row(self)
    }

    /// The steps, then the inputs, that it was made from. It has none outside an explanation.
    pub fn parents(&self) -> impl ExactSizeIterator<Item = Row> {
        let parents = self.store.parents(self.index).iter();
        parents.map(|&index| Row {
            store: self.store.clone(),
            index,
        })
    }

    /// Safety: `raw` is the library's.
    pub(crate) unsafe fn from_raw(raw: &headwater_row, streams: &mut StreamCache) -> Self {
        // SAFETY: the caller's promise.
        let Rows { store, .. } = unsafe { Rows::from_raw(std::slice::from_ref(raw), streams) };
        Self { store, index: 0 }
    }
}

impl fmt::Debug for Row {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let names = self.id().stream().columns().map(|(name, _)| name);
        write!(f, "{} ", self.id())?;
        f.debug_map().entries(names.zip(self.values())).finish()
    }
}

/// An iterator over some rows. Cloning it is cheap.
#[derive(Clone, Default)]
pub struct Rows {
    store: Arc<Store>,
    indices: Range<usize>,
}

impl Rows {
    pub(crate) fn new(store: Store) -> Self {
        Self {
            indices: 0..store.entries.len(),
            store: Arc::new(store),
        }
    }

    /// Safety: `rows` are the library's.
    pub(crate) unsafe fn from_raw(rows: &[headwater_row], streams: &mut StreamCache) -> Self {
        let mut store = Store::default();
        store.entries.reserve(rows.len());
        for row in rows {
            // SAFETY: the caller's promise.
            unsafe { store.push_raw(row, [], streams) };
        }
        Self::new(store)
    }
}

impl Iterator for Rows {
    type Item = Row;

    fn next(&mut self) -> Option<Row> {
        self.nth(0)
    }

    fn nth(&mut self, n: usize) -> Option<Row> {
        self.indices.nth(n).map(|index| Row {
            store: self.store.clone(),
            index,
        })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indices.size_hint()
    }
}

impl ExactSizeIterator for Rows {}

impl fmt::Debug for Rows {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}

/// A result and all its ancestors, each once. Keeping it delays no input's expiry.
#[derive(Clone, Debug)]
pub struct Explanation {
    result: Row,
    steps: Rows,
    inputs: Rows,
}

impl Explanation {
    /// The row that is explained.
    pub fn result(&self) -> &Row {
        &self.result
    }

    /// The rows that windows and joins made on the way. Each comes after those it is a parent of.
    pub fn steps(&self) -> Rows {
        self.steps.clone()
    }

    /// The inputs that caused the result, by stream, partition and number.
    pub fn inputs(&self) -> Rows {
        self.inputs.clone()
    }

    /// Safety: `raw` is the library's.
    pub(crate) unsafe fn from_raw(raw: &headwater_explanation, streams: &mut StreamCache) -> Self {
        // SAFETY: the caller's promise.
        let store = Arc::new(unsafe { Store::of_explanation(raw, streams) });
        let first_input = 1 + raw.step_count;
        Self {
            steps: Rows {
                store: store.clone(),
                indices: 1..first_input,
            },
            inputs: Rows {
                store: store.clone(),
                indices: first_input..store.entries.len(),
            },
            result: Row { store, index: 0 },
        }
    }

    /// Safety: `why` is a call of the library's that makes an explanation.
    pub(crate) unsafe fn fetch(
        why: impl FnOnce(*mut *mut headwater_explanation) -> *mut headwater_error,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe {
            let raw = Owned::new(headwater_explanation_free, why)?;
            Ok(Self::from_raw(&*raw.get(), &mut StreamCache::default()))
        }
    }
}

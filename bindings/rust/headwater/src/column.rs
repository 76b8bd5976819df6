use std::marker::PhantomData;
use std::{fmt, ptr};

use headwater_sys::headwater_column;

use crate::{Error, FromValue, Result, Timestamp, Type, Value, ffi};

/// Borrowed cells of one type.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    // Its arrays hold `len` cells, and its offsets never decrease or pass the end of the values.
    raw: headwater_column,
    len: usize,
    cells: PhantomData<&'a [u8]>,
}

// SAFETY: a column is shared slices of plain data.
unsafe impl Send for Column<'_> {}
// SAFETY: as above.
unsafe impl Sync for Column<'_> {}

impl<'a> Column<'a> {
    /// A `BOOLEAN` column.
    pub fn booleans(cells: &'a [bool]) -> Self {
        Self::of(Type::Boolean, cells)
    }

    /// A `BIGINT` column.
    pub fn bigints(cells: &'a [i64]) -> Self {
        Self::of(Type::BigInt, cells)
    }

    /// A `DOUBLE PRECISION` column.
    pub fn doubles(cells: &'a [f64]) -> Self {
        Self::of(Type::Double, cells)
    }

    /// A `TIMESTAMP` column, of microseconds since the epoch.
    pub fn timestamps(micros: &'a [i64]) -> Self {
        Self::of(Type::Timestamp, micros)
    }

    /// A `TEXT` column, whose cell `i` is `all[offsets[i]..offsets[i + 1]]`.
    pub fn texts(all: &'a str, offsets: &'a [u32]) -> Result<Self> {
        let mut column = Self::bytes(all.as_bytes(), offsets)?;
        if !offsets
            .iter()
            .all(|&offset| all.is_char_boundary(offset as usize))
        {
            return Err(Error::invalid("an offset is inside a character"));
        }
        column.raw.type_ = Type::Text as u32;
        Ok(column)
    }

    /// A `DECIMAL` column, whose cell `i` is spelled by `all[offsets[i]..offsets[i + 1]]`.
    pub fn decimals(all: &'a str, offsets: &'a [u32]) -> Result<Self> {
        let mut column = Self::texts(all, offsets)?;
        column.raw.type_ = Type::Decimal as u32;
        Ok(column)
    }

    /// A `BYTEA` column, whose cell `i` is `all[offsets[i]..offsets[i + 1]]`.
    pub fn bytes(all: &'a [u8], offsets: &'a [u32]) -> Result<Self> {
        if !offsets.is_sorted() || offsets.last().is_none_or(|&end| end as usize > all.len()) {
            return Err(Error::invalid(
                "offsets must be one more than the rows, never decrease, and lie within the bytes",
            ));
        }
        let mut column = Self::of(Type::Bytes, all);
        column.raw.offsets = offsets.as_ptr();
        column.len = offsets.len() - 1;
        Ok(column)
    }

    /// The same column, but `NULL` in just the rows where `nulls` is true.
    pub fn with_nulls(mut self, nulls: &'a [bool]) -> Result<Self> {
        require_len("nulls", nulls.len(), self.len)?;
        self.raw.nulls = nulls.as_ptr().cast();
        Ok(self)
    }

    /// The type of its cells.
    pub fn kind(&self) -> Type {
        Type::from_raw(self.raw.type_)
    }

    /// How many cells it has.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no cells.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The cells of a `BIGINT` column. Fails if one is `NULL`.
    pub fn as_bigints(&self) -> Result<&'a [i64]> {
        // SAFETY: such a column's cells are `i64`.
        self.require_plain(Type::BigInt)
            .map(|()| unsafe { self.cells() })
    }

    /// The cells of a `DOUBLE PRECISION` column. Fails if one is `NULL`.
    pub fn as_doubles(&self) -> Result<&'a [f64]> {
        // SAFETY: such a column's cells are `f64`.
        self.require_plain(Type::Double)
            .map(|()| unsafe { self.cells() })
    }

    /// The microseconds of a `TIMESTAMP` column. Fails if one is `NULL`.
    pub fn as_timestamps(&self) -> Result<&'a [i64]> {
        // SAFETY: such a column's cells are `i64`.
        self.require_plain(Type::Timestamp)
            .map(|()| unsafe { self.cells() })
    }

    /// Every cell.
    pub fn values(&self) -> impl ExactSizeIterator<Item = Value<'a>> + use<'a> {
        let column = *self;
        (0..self.len).map(move |row| column.value(row))
    }

    /// Every cell, as a `T`.
    pub fn to_vec<T: FromValue<'a>>(&self) -> Result<Vec<T>> {
        self.values().map(T::from_value).collect()
    }

    /// Panics if there is no such row.
    pub(crate) fn value(&self, row: usize) -> Value<'a> {
        assert!(row < self.len);
        if self.nulls().get(row).is_some_and(|&null| null != 0) {
            return Value::Null;
        }
        // SAFETY: each type is read as the header lays it out, within `len` rows.
        unsafe {
            match self.kind() {
                Type::Boolean => Value::Boolean(self.cells::<u8>()[row] != 0),
                Type::BigInt => Value::BigInt(self.cells()[row]),
                Type::Double => Value::Double(self.cells()[row]),
                Type::Timestamp => Value::Timestamp(Timestamp::from_micros(self.cells()[row])),
                kind @ (Type::Text | Type::Bytes | Type::Decimal) => {
                    let offsets = ffi::slice(self.raw.offsets, self.len + 1);
                    let (start, end) = (offsets[row] as usize, offsets[row + 1] as usize);
                    let first = self.raw.values.cast::<u8>().wrapping_add(start);
                    Value::of(kind, ffi::slice(first, end - start))
                }
                Type::Unknown => Value::Unknown,
            }
        }
    }

    /// Without its first rows. Panics if it has fewer.
    pub(crate) fn skip(mut self, rows: usize) -> Self {
        self.len = self
            .len
            .checked_sub(rows)
            .expect("the column has that many rows");
        let raw = &mut self.raw;
        match Type::from_raw(raw.type_) {
            Type::Text | Type::Bytes | Type::Decimal => {
                raw.offsets = raw.offsets.wrapping_add(rows)
            }
            Type::Boolean => raw.values = raw.values.wrapping_byte_add(rows),
            Type::BigInt | Type::Double | Type::Timestamp => {
                raw.values = raw.values.wrapping_byte_add(rows * size_of::<i64>());
            }
            // Its layout is unknown too, so it must not go back to the library.
            Type::Unknown => raw.type_ = Type::Unknown as u32,
        }
        if !raw.nulls.is_null() {
            raw.nulls = raw.nulls.wrapping_add(rows);
        }
        self
    }

    /// Safety: `raw` has `len` cells as the header describes, which last for `'a`.
    pub(crate) unsafe fn from_raw(raw: headwater_column, len: usize) -> Self {
        Self {
            raw,
            len,
            cells: PhantomData,
        }
    }

    pub(crate) fn raw(&self) -> headwater_column {
        self.raw
    }

    fn of<T>(kind: Type, cells: &'a [T]) -> Self {
        let raw = headwater_column {
            type_: kind as u32,
            reserved: 0,
            values: cells.as_ptr().cast(),
            offsets: ptr::null(),
            nulls: ptr::null(),
        };
        Self {
            raw,
            len: cells.len(),
            cells: PhantomData,
        }
    }

    /// Safety: the cells are of type `T`.
    unsafe fn cells<T>(&self) -> &'a [T] {
        // SAFETY: the caller's promise.
        unsafe { ffi::slice(self.raw.values.cast(), self.len) }
    }

    fn nulls(&self) -> &'a [u8] {
        if self.raw.nulls.is_null() {
            return &[];
        }
        // SAFETY: there is one for each cell.
        unsafe { ffi::slice(self.raw.nulls, self.len) }
    }

    fn require_plain(&self, kind: Type) -> Result<()> {
        if self.kind() != kind {
            return Err(Error::invalid(format!(
                "the column is {:?}, not {kind:?}",
                self.kind()
            )));
        }
        if self.nulls().iter().any(|&null| null != 0) {
            return Err(Error::invalid("a cell is NULL"));
        }
        Ok(())
    }
}

impl fmt::Debug for Column<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.values()).finish()
    }
}

pub(crate) fn require_len(what: &str, given: usize, rows: usize) -> Result<()> {
    if given != rows {
        return Err(Error::invalid(format!(
            "{given} {what} were given for {rows} rows"
        )));
    }
    Ok(())
}

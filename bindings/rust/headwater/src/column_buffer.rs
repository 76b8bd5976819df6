use std::ptr;

use headwater_sys::headwater_column;

use crate::{Column, Error, ErrorKind, Result, Type, Value};

/// Owned cells of one type, laid out as the library takes them.
pub(crate) struct ColumnBuffer {
    kind: Type,
    len: usize,
    words: Vec<i64>,
    bytes: Vec<u8>,
    offsets: Vec<u32>,
    nulls: Vec<bool>, // empty if no cell is NULL
}

impl ColumnBuffer {
    pub fn collect<'a>(kind: Type, values: impl Iterator<Item = Value<'a>>) -> Result<Self> {
        let (bytes, nulls) = (Vec::new(), Vec::new());
        let has_words = matches!(kind, Type::BigInt | Type::Double | Type::Timestamp);
        let words = Vec::with_capacity(if has_words { values.size_hint().0 } else { 0 });
        let mut buffer = Self {
            kind,
            len: 0,
            words,
            bytes,
            offsets: vec![0],
            nulls,
        };
        for value in values {
            buffer.push(value)?;
        }
        if !buffer.nulls.is_empty() {
            buffer.nulls.resize(buffer.len, false);
        }
        Ok(buffer)
    }

    #[inline]
    fn push(&mut self, value: Value) -> Result<()> {
        match (self.kind, value) {
            (Type::Boolean, Value::Boolean(cell)) => self.bytes.push(cell.into()),
            (Type::BigInt, Value::BigInt(cell)) => self.words.push(cell),
            (Type::Double, Value::Double(cell)) => self.words.push(cell.to_bits() as i64),
            (Type::Timestamp, Value::Timestamp(cell)) => self.words.push(cell.as_micros()),
            (Type::Text, Value::Text(cell)) | (Type::Decimal, Value::Decimal(cell)) => {
                self.push_bytes(cell.as_bytes())?
            }
            (Type::Bytes, Value::Bytes(cell)) => self.push_bytes(cell)?,
            (_, Value::Null) => self.push_null()?,
            (kind, _) => return Err(Error::invalid(format!("a value is not a {kind:?}"))),
        }
        self.len += 1;
        Ok(())
    }

    fn push_bytes(&mut self, cell: &[u8]) -> Result<()> {
        let end = u32::try_from(self.bytes.len() + cell.len())
            .map_err(|_| Error::new(ErrorKind::Limit, "a batch's column holds under 4 GiB"))?;
        self.bytes.extend_from_slice(cell);
        self.offsets.push(end);
        Ok(())
    }

    fn push_null(&mut self) -> Result<()> {
        match self.kind {
            Type::Boolean => self.bytes.push(0),
            Type::Text | Type::Bytes | Type::Decimal => self.push_bytes(&[])?,
            _ => self.words.push(0),
        }
        self.nulls.resize(self.len, false);
        self.nulls.push(true);
        Ok(())
    }

    pub fn column(&self) -> Column<'_> {
        let raw = headwater_column {
            type_: self.kind as u32,
            reserved: 0,
            values: match self.kind {
                Type::Boolean | Type::Text | Type::Bytes | Type::Decimal => {
                    self.bytes.as_ptr().cast()
                }
                _ => self.words.as_ptr().cast(),
            },
            offsets: self.offsets.as_ptr(),
            nulls: if self.nulls.is_empty() {
                ptr::null()
            } else {
                self.nulls.as_ptr().cast()
            },
        };
        // SAFETY: `push` added a cell to the vectors of this type for each of `len` rows.
        unsafe { Column::from_raw(raw, self.len) }
    }
}

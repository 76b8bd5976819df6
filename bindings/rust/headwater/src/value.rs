//! Cells, and the Rust types that they convert to and from.

use std::any::type_name;
use std::time::SystemTime;

use headwater_sys::{HEADWATER_NULL, headwater_value};

use crate::ffi::{self, constants};
use crate::{Error, Result, Timestamp};

constants! {
    /// The type of a column.
    Type {
        /// `BOOLEAN`: a `bool`.
        Boolean = HEADWATER_BOOLEAN,
        /// `BIGINT`: an `i64`.
        BigInt = HEADWATER_BIGINT,
        /// `DOUBLE PRECISION`: an `f64`.
        Double = HEADWATER_DOUBLE,
        /// `TEXT`: a `str`.
        Text = HEADWATER_TEXT,
        /// `BYTEA`: a `[u8]`.
        Bytes = HEADWATER_BYTEA,
        /// `TIMESTAMP`: a [`Timestamp`].
        Timestamp = HEADWATER_TIMESTAMP,
        /// `DECIMAL`: a `str` such as `-12.50`. [`Stream::digits`](crate::Stream::digits) gives its
        /// precision and scale.
        Decimal = HEADWATER_DECIMAL,
    }
}

/// One cell.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// `NULL`, of any type.
    Null,
    /// A `BOOLEAN`.
    Boolean(bool),
    /// A `BIGINT`.
    BigInt(i64),
    /// A `DOUBLE PRECISION`.
    Double(f64),
    /// A `TEXT`.
    Text(&'a str),
    /// A `BYTEA`.
    Bytes(&'a [u8]),
    /// A `TIMESTAMP`.
    Timestamp(Timestamp),
    /// A `DECIMAL`, such as `-12.50`. A pipeline rounds it to its column's scale, but a tracker
    /// needs just that many digits after the point.
    Decimal(&'a str),
    /// A cell from a library that is newer than this crate.
    Unknown,
}

impl<'a> Value<'a> {
    /// The answer borrows from the value.
    #[inline]
    pub(crate) fn to_raw(self) -> headwater_value {
        let (kind, integer, real, bytes) = match self {
            Self::Null => (HEADWATER_NULL, 0, 0.0, &[][..]),
            Self::Boolean(value) => (Type::Boolean as u32, value.into(), 0.0, &[][..]),
            Self::BigInt(value) => (Type::BigInt as u32, value, 0.0, &[][..]),
            Self::Double(value) => (Type::Double as u32, 0, value, &[][..]),
            Self::Text(value) => (Type::Text as u32, 0, 0.0, value.as_bytes()),
            Self::Bytes(value) => (Type::Bytes as u32, 0, 0.0, value),
            Self::Timestamp(value) => (Type::Timestamp as u32, value.as_micros(), 0.0, &[][..]),
            Self::Decimal(value) => (Type::Decimal as u32, 0, 0.0, value.as_bytes()),
            Self::Unknown => (u32::MAX, 0, 0.0, &[][..]),
        };
        headwater_value {
            type_: kind,
            reserved: 0,
            integer,
            real,
            text: ffi::text(bytes),
        }
    }

    /// Safety: `raw` is the library's, and its text lasts for `'a`.
    pub(crate) unsafe fn from_raw(raw: &headwater_value) -> Self {
        match Type::from_raw(raw.type_) {
            Type::Boolean => Self::Boolean(raw.integer != 0),
            Type::BigInt => Self::BigInt(raw.integer),
            Type::Double => Self::Double(raw.real),
            Type::Timestamp => Self::Timestamp(Timestamp::from_micros(raw.integer)),
            kind @ (Type::Text | Type::Bytes | Type::Decimal) => {
                // SAFETY: the caller's promise.
                Self::of(kind, unsafe { ffi::bytes(raw.text) })
            }
            Type::Unknown if raw.type_ == HEADWATER_NULL => Self::Null,
            Type::Unknown => Self::Unknown,
        }
    }

    /// The library's text is UTF-8, but memory safety need not rest on that.
    pub(crate) fn of(kind: Type, bytes: &'a [u8]) -> Self {
        match kind {
            Type::Text => std::str::from_utf8(bytes).map_or(Self::Bytes(bytes), Self::Text),
            Type::Decimal => std::str::from_utf8(bytes).map_or(Self::Bytes(bytes), Self::Decimal),
            _ => Self::Bytes(bytes),
        }
    }

    #[cold]
    fn is_not<T>(self) -> Error {
        let found = match self {
            Self::Text(_) => "text".into(),
            Self::Bytes(_) => "bytes".into(),
            short => format!("{short:?}"),
        };
        Error::invalid(format!("{found} cannot be read as {}", type_name::<T>()))
    }
}

/// A type that can be written to a cell.
pub trait ToValue {
    /// The type of its column.
    const TYPE: Type;

    /// A value of that type, or `NULL`.
    fn to_value(&self) -> Value<'_>;
}

/// A type that can be read from a cell. Only an `Option` or a [`Value`] can hold `NULL`.
pub trait FromValue<'a>: Sized {
    /// Fails if the value is of another type, or out of range.
    fn from_value(value: Value<'a>) -> Result<Self>;
}

macro_rules! to_value {
    ($variant:ident, $cell:expr, $($rust:ty),*) => {$(
        impl ToValue for $rust {
            const TYPE: Type = Type::$variant;

            #[inline]
            fn to_value(&self) -> Value<'_> {
                Value::$variant($cell(self))
            }
        }
    )*};
}

fn widen<Narrow: Copy + Into<Wide>, Wide>(value: &Narrow) -> Wide {
    (*value).into()
}

to_value!(Boolean, widen, bool);
to_value!(BigInt, widen, i8, i16, i32, i64, u8, u16, u32);
to_value!(Double, widen, f32, f64);
to_value!(Text, AsRef::as_ref, str, String);
to_value!(Bytes, AsRef::as_ref, [u8], Vec<u8>);
to_value!(Timestamp, widen, Timestamp, SystemTime);

macro_rules! from_value {
    ($variant:ident $(| $other:ident)?, $rust:ty) => {
        impl<'a> FromValue<'a> for $rust {
            #[inline]
            fn from_value(value: Value<'a>) -> Result<Self> {
                match value {
                    Value::$variant(cell) $(| Value::$other(cell))? => {
                        cell.try_into().map_err(|_| value.is_not::<Self>())
                    }
                    _ => Err(value.is_not::<Self>()),
                }
            }
        }
    };
    ($variant:ident, $($rust:ty),*) => {$(from_value!($variant, $rust);)*};
}

from_value!(Boolean, bool);
from_value!(BigInt, i8, i16, i32, i64, u8, u16, u32, u64, usize);
from_value!(Double, f64);
from_value!(Text | Decimal, &'a str);
from_value!(Text | Decimal, String);
from_value!(Bytes, &'a [u8], Vec<u8>);
from_value!(Timestamp, Timestamp, SystemTime);

impl<'a> FromValue<'a> for f32 {
    /// Rounds to the nearest.
    fn from_value(value: Value<'a>) -> Result<Self> {
        f64::from_value(value).map(|wide| wide as f32)
    }
}

impl<T: ToValue + ?Sized> ToValue for &T {
    const TYPE: Type = T::TYPE;

    fn to_value(&self) -> Value<'_> {
        T::to_value(self)
    }
}

impl<T: ToValue> ToValue for Option<T> {
    const TYPE: Type = T::TYPE;

    fn to_value(&self) -> Value<'_> {
        self.as_ref().map_or(Value::Null, T::to_value)
    }
}

impl<'a, T: FromValue<'a>> FromValue<'a> for Option<T> {
    fn from_value(value: Value<'a>) -> Result<Self> {
        if matches!(value, Value::Null) {
            Ok(None)
        } else {
            T::from_value(value).map(Some)
        }
    }
}

impl<'a> FromValue<'a> for Value<'a> {
    fn from_value(value: Value<'a>) -> Result<Self> {
        Ok(value)
    }
}

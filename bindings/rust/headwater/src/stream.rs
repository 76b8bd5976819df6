//! Tables and views, and the ids of their rows.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::sync::Arc;

use headwater_sys::{headwater_field, headwater_id, headwater_stream};

use crate::Type;
use crate::ffi::{self, constants};

constants! {
    /// The part that a stream's rows play.
    StreamKind {
        /// They are inputs.
        Table = HEADWATER_TABLE,
        /// They are steps on the way to results.
        View = HEADWATER_VIEW,
        /// They are results, and may be steps too.
        Output = HEADWATER_OUTPUT,
    }
}

/// A table or a view. Cloning it is cheap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stream(Arc<Schema>);

#[derive(Debug, PartialEq, Eq)]
struct Schema {
    name: String,
    kind: StreamKind,
    columns: Vec<(String, Type)>,
    digits: Vec<(usize, u8, u8)>, // as `ToRow::DIGITS`
    event_time: Option<usize>,
}

impl Stream {
    /// Its name, which is unique in its run.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The part that its rows play.
    pub fn kind(&self) -> StreamKind {
        self.0.kind
    }

    /// The name and type of each column.
    pub fn columns(&self) -> impl ExactSizeIterator<Item = (&str, Type)> {
        self.0
            .columns
            .iter()
            .map(|(name, kind)| (name.as_str(), *kind))
    }

    /// The precision and scale of the column of this name, if it is a `DECIMAL`.
    pub fn digits(&self, column: &str) -> Option<(u8, u8)> {
        let mut decimals = self.0.digits.iter();
        let found = decimals.find(|&&(index, ..)| self.0.columns[index].0 == column);
        found.map(|&(_, precision, scale)| (precision, scale))
    }

    /// The index of a table's event time among its columns. A lookup table or a view has none.
    pub fn event_time(&self) -> Option<usize> {
        self.0.event_time
    }

    /// Safety: `raw` is the library's.
    pub(crate) unsafe fn from_raw(raw: &headwater_stream) -> Self {
        // SAFETY: the caller's promise.
        unsafe {
            let columns = ffi::slice(raw.columns, raw.column_count).iter();
            Self(Arc::new(Schema {
                name: ffi::string(raw.name),
                kind: StreamKind::from_raw(raw.kind),
                digits: (columns.clone().enumerate())
                    .filter(|(_, f)| Type::from_raw(f.type_) == Type::Decimal)
                    .map(|(index, f)| (index, (f.reserved / 256) as u8, (f.reserved % 256) as u8))
                    .collect(),
                columns: columns
                    .map(|f| (ffi::string(f.name), Type::from_raw(f.type_)))
                    .collect(),
                event_time: raw.time_column.try_into().ok(),
            }))
        }
    }
}

/// A stream as the library takes it.
pub(crate) struct RawStream<'a> {
    pub raw: headwater_stream,
    _fields: Vec<headwater_field>,
    names: PhantomData<&'a str>,
}

impl<'a> RawStream<'a> {
    pub fn new(
        name: &'a str,
        kind: StreamKind,
        columns: impl Iterator<Item = (&'a str, Type)>,
        digits: &[(usize, u8, u8)],
        event_time: Option<usize>,
    ) -> Self {
        let field = |(index, (name, kind)): (usize, (&str, Type))| headwater_field {
            name: ffi::text(name),
            type_: kind as u32,
            reserved: (digits.iter().find(|&&(column, ..)| column == index))
                .map_or(0, |&(_, precision, scale)| {
                    u32::from(precision) * 256 + u32::from(scale)
                }),
        };
        let fields: Vec<_> = columns.enumerate().map(field).collect();
        let raw = headwater_stream {
            name: ffi::text(name),
            columns: fields.as_ptr(),
            column_count: fields.len(),
            kind: kind as u32,
            time_column: event_time.map_or(-1, |column| column.try_into().unwrap_or(i32::MAX)),
        };
        Self {
            raw,
            _fields: fields,
            names: PhantomData,
        }
    }

    pub fn of(stream: &'a Stream) -> Self {
        Self::new(
            stream.name(),
            stream.kind(),
            stream.columns(),
            &stream.0.digits,
            stream.event_time(),
        )
    }
}

/// Names a row within a run. It is written `readings:42`, or `readings.3:42` outside partition 0.
#[derive(Clone)]
pub struct Id {
    stream: Stream,
    partition: u32,
    number: u64,
}

impl Id {
    /// The row's table or view.
    pub fn stream(&self) -> &Stream {
        &self.stream
    }

    /// The row's partition.
    pub fn partition(&self) -> u32 {
        self.partition
    }

    /// The row's number. A step's is its place in its explanation, counted from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    pub(crate) fn new(stream: Stream, partition: u32, number: u64) -> Self {
        Self {
            stream,
            partition,
            number,
        }
    }

    fn key(&self) -> (&str, u32, u64) {
        (self.stream.name(), self.partition, self.number)
    }
}

impl PartialEq for Id {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Id {}

impl PartialOrd for Id {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Id {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.key().cmp(&other.key())
    }
}

impl Hash for Id {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.key() {
            (name, 0, number) => write!(f, "{name}:{number}"),
            (name, partition, number) => write!(f, "{name}.{partition}:{number}"),
        }
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Copies each of the library's streams once. It goes by address, so it must not outlive them.
#[derive(Default)]
pub(crate) struct StreamCache(BTreeMap<*const headwater_stream, Stream>);

impl StreamCache {
    /// Safety: `raw` is the library's, and not null.
    pub unsafe fn stream(&mut self, raw: *const headwater_stream) -> Stream {
        // SAFETY: the caller's promise.
        self.0
            .entry(raw)
            .or_insert_with(|| unsafe { Stream::from_raw(&*raw) })
            .clone()
    }

    /// Safety: `raw` is the library's, and has a stream.
    pub unsafe fn id(&mut self, raw: &headwater_id) -> Id {
        // SAFETY: the caller's promise.
        Id::new(
            unsafe { self.stream(raw.stream) },
            raw.partition,
            raw.number,
        )
    }
}

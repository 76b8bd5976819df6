//! Headwater tells you which input rows caused each result of a running stream query.
//!
//! Run SQL in a [`Pipeline`], or wrap your own operators with a [`Tracker`]. Either can give the
//! [`Explanation`] of a result, and either can send its inputs, results and expiries to a [`Feed`],
//! which a [`Reader`] follows and a [`Journal`] looks things up in. `docs/rust.md` is the guide.
//!
//! A call that can fail returns an [`Error`]. All that you are given is a copy, unless it has a
//! lifetime. Every owner is `Send`, and a call that takes `&self` may run beside others.
//!
//! Later releases may add variants to enums, fields to structs, and provided items to traits.

#![warn(missing_docs, missing_debug_implementations)]

#[cfg(feature = "arrow")]
mod arrow;
mod batch;
mod change;
#[cfg(feature = "chrono")]
mod chrono;
mod column;
mod column_buffer;
mod error;
mod event;
#[cfg(feature = "stream")]
mod event_stream;
mod feed;
mod ffi;
mod function;
mod journal;
mod log;
mod options;
mod pipeline;
mod print;
mod questions;
mod reader;
mod row;
#[cfg(feature = "serde")]
mod serde;
mod stat;
mod stream;
mod time;
mod to_row;
mod tracker;
mod value;

pub use batch::Batch;
pub use change::Change;
pub use column::Column;
pub use error::{Error, ErrorKind, Result};
pub use event::Event;
#[cfg(feature = "stream")]
pub use event_stream::EventStream;
pub use feed::{Feed, KeyPair};
pub use headwater_derive::{FromRow, ToRow};
pub use journal::{Cursor, Impact, Journal, Query, Run, RunState};
pub use log::{LogLevel, remove_logger, set_logger};
pub use options::Options;
pub use pipeline::{Pipeline, Reason, Rejection, Results, Source, Stats};
pub use questions::{
    ColumnSummary, Comparison, Deciding, Definition, Difference, Finding, FindingKind, Sample,
    Summary, TableSummary, TestedColumn, Trait,
};
pub use reader::{Canceller, Frame, Reader};
pub use row::{Explanation, FromRow, Row, Rows};
pub use stat::Stat;
pub use stream::{Id, Stream, StreamKind};
pub use time::Timestamp;
pub use to_row::ToRow;
pub use tracker::{Group, Handle, Output, Table, Traced, Tracker, TumblingWindows, View, Window};
pub use value::{FromValue, ToValue, Type, Value};

/// The version of the library that is running: major * 1000000 + minor * 1000 + patch.
pub fn version() -> u32 {
    // SAFETY: the call has no conditions.
    unsafe { headwater_sys::headwater_version() }
}

#[cfg(doctest)]
#[doc = include_str!("../tests/must_not_compile.md")]
struct MustNotCompile;

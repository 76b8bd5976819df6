//! Headwater's C ABI, which `headwater.h` documents. The `headwater` crate is the safe way in.

#![allow(non_camel_case_types)]

mod generated;

pub use generated::*;

/// The time of a lookup table's row, or of a watermark that is not yet set.
pub const HEADWATER_NO_TIME: i64 = i64::MIN;

//! Provenance for a timely dataflow that you already have.
//!
//! Open one [`Tracing`] in each process, and give its workers a clone. [`Trace::trace`] makes
//! inputs of a stream's rows, and [`TracedOperators`] carry their ancestry on to results.
//! Operators that only move rows about on a worker, such as timely's `concat`, `inspect` and
//! `probe`, work as they are. `docs/timely.md` is the guide.

#![forbid(unsafe_code)]
#![warn(missing_docs, missing_debug_implementations)]

mod ancestry;
mod clock;
mod emit;
mod exchange;
mod execute;
mod hop;
mod inputs;
mod join;
mod local_batches;
mod mutex;
mod operator;
mod pact;
mod streams;
mod topology;
mod tracing;
mod tumble;

pub use clock::Ticks;
pub use emit::Emitted;
pub use inputs::Rejected;
pub use streams::{Trace, TracedOperators};
pub use tracing::Tracing;
pub use tumble::Windowed;

use headwater::{Timestamp, Traced};
use timely::dataflow::StreamVec;

/// A stream of values, each with its event time and its ancestry.
///
/// An operator of your own must not send a row under a timestamp that is after its event time.
pub type TracedStream<'scope, T, D> = StreamVec<'scope, T, (Timestamp, Traced<D>)>;

type Row<D> = (Timestamp, Traced<D>);

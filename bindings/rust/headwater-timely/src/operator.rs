//! The two shapes of operator that the others are made of.
//!
//! Timely hands a batch back when nothing reads a stream. So every batch is sent from a vector that
//! is dropped at once: a buffer that was kept would keep its inputs from expiring.

use std::mem::take;

use headwater::{Error, ErrorKind, Result, Timestamp};
use timely::container::CapacityContainerBuilder;
use timely::dataflow::StreamVec;
use timely::dataflow::channels::pact::Pipeline;
use timely::dataflow::operators::{CapabilitySet, InputCapability, Operator};

use crate::{Row, Ticks, TracedStream, Tracing};

pub(crate) type Batches<D> = CapacityContainerBuilder<Vec<D>>;

pub(crate) fn stamp_of<T: Ticks>(capability: &InputCapability<T>) -> Result<&T> {
    let missing = || Error::new(ErrorKind::InvalidArgument, "a batch has no timestamp");
    capability.least().ok_or_else(missing)
}

/// Makes one batch of each other, under the same timestamp.
pub(crate) fn each_batch<'scope, T: Ticks, I: 'static, O: 'static, S: 'static>(
    stream: StreamVec<'scope, T, I>,
    tracing: &Tracing,
    name: String,
    state: Result<S>,
    logic: fn(&S, &T, Vec<I>) -> Result<Vec<O>>,
) -> StreamVec<'scope, T, O> {
    let (state, tracing) = (tracing.unless_failed(&name, || state), tracing.clone());
    stream.unary::<Batches<O>, _, _, _>(Pipeline, &name.clone(), |_, _| {
        move |input, output| {
            input.for_each(|capability, batch| {
                let batch = take(batch);
                let Some(state) = &state else { return };
                let work = || logic(state, stamp_of(&capability)?, batch);
                if let Some(mut made) = tracing.unless_failed(&name, work) {
                    output.session(&capability).give_container(&mut made);
                }
            });
        }
    })
}

/// The state of an operator that waits for the frontier.
pub(crate) trait Windows<I, O> {
    fn add(&mut self, rows: Vec<Row<I>>) -> Result<()>;

    /// The rows of the windows that end by the watermark, in order of time.
    fn close(&mut self, watermark: Timestamp) -> Result<Vec<Row<O>>>;
}

/// Sends each window's rows under the timestamp of its last instant.
pub(crate) fn windowed<'scope, T: Ticks, I: 'static, O: 'static>(
    stream: TracedStream<'scope, T, I>,
    tracing: &Tracing,
    name: &'static str,
    windows: Result<Box<dyn Windows<I, O>>>,
) -> TracedStream<'scope, T, O> {
    let (mut windows, tracing) = (tracing.unless_failed(name, || windows), tracing.clone());
    let clock = tracing.clock();
    stream.unary_frontier::<Batches<Row<O>>, _, _, _>(Pipeline, name, |capability, _| {
        // Follows the frontier, which no open window's last instant is before.
        let mut held = CapabilitySet::from_elem(capability);
        move |(input, frontier), output| {
            input.for_each(|capability, batch| {
                let batch = take(batch);
                let Some(windows) = &mut windows else { return };
                tracing.unless_failed(name, || {
                    clock.check(stamp_of(&capability)?, &batch)?;
                    windows.add(batch)
                });
            });
            let close = |windows: &mut Box<dyn Windows<I, O>>| {
                tracing.unless_failed(name, || windows.close(clock.watermark(frontier)))
            };
            let closed = windows.as_mut().and_then(close).unwrap_or_default();
            let mut closed = closed.into_iter().peekable();
            while let Some(&(time, _)) = closed.peek() {
                let window = std::iter::from_fn(|| closed.next_if(|row| row.0 == time));
                let capability = held.delayed(&clock.stamp(time));
                output
                    .session(&capability)
                    .give_container(&mut window.collect());
            }
            held.downgrade(frontier.frontier().iter());
        }
    })
}

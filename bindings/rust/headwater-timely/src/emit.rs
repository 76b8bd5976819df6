//! Results, and the watermark that follows them.

use std::mem::take;
use std::ops::Deref;

use headwater::{Explanation, Output, Result, Timestamp, ToRow, Traced, Tracker};
use timely::dataflow::StreamVec;
use timely::dataflow::channels::pact::Pipeline;
use timely::dataflow::operators::{CapabilitySet, Operator};

use crate::ancestry::{export, import, without_ancestry};
use crate::operator::{Batches, stamp_of};
use crate::{Row, Ticks, TracedStream, Tracing};

/// A result. Its inputs do not expire until it is dropped.
#[derive(Clone, Debug)]
pub struct Emitted<R> {
    number: u64,
    time: Timestamp,
    row: Traced<R>,
    tracker: Tracker,
}

impl<R> Emitted<R> {
    /// The `n` in its id, `output:n`. Each process counts its own results.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// Its event time.
    pub fn time(&self) -> Timestamp {
        self.time
    }

    /// Its steps and inputs.
    pub fn why(&self) -> Result<Explanation> {
        self.tracker.why(self.row.handle())
    }

    /// Its row, without the hold on its inputs.
    pub fn into_row(self) -> R {
        self.row.into_parts().0
    }
}

impl<R> Deref for Emitted<R> {
    type Target = R;

    fn deref(&self) -> &R {
        &self.row
    }
}

fn emit_rows<R: ToRow>(
    tracing: &Tracing,
    output: &Output<R>,
    mut rows: Vec<Row<R>>,
) -> Result<Vec<Emitted<R>>> {
    let mut tracker = tracing.tracker();
    if let Some(feed_tracker) = tracing.feed_tracker() {
        let ancestry = export(tracker, &rows)?;
        rows = import(feed_tracker, without_ancestry(rows), &ancestry)?;
        tracker = feed_tracker;
    }
    let emit = |(time, row): Row<R>| {
        let (row, parent) = row.into_parts();
        let (number, row) = output.emit(time, row, &[&parent])?;
        Ok(Emitted {
            number,
            time,
            row,
            tracker: tracker.clone(),
        })
    };
    rows.into_iter().map(emit).collect()
}

pub(crate) fn emit<'scope, T: Ticks, R: ToRow + 'static>(
    stream: TracedStream<'scope, T, R>,
    tracing: &Tracing,
    output: &str,
) -> StreamVec<'scope, T, Emitted<R>> {
    let (name, tracing, clock) = (format!("emit {output}"), tracing.clone(), tracing.clock());
    let tracker = tracing.feed_tracker().unwrap_or(tracing.tracker());
    let results = tracing.unless_failed(&name, || tracker.output(output));
    stream.unary_frontier::<Batches<_>, _, _, _>(Pipeline, &name.clone(), |capability, about| {
        tracing.add_output(about.global_id);
        // Held until the watermark has been sent, so that a probe downstream vouches for that too.
        let mut held = CapabilitySet::from_elem(capability);
        move |(input, frontier), output| {
            input.for_each(|capability, batch| {
                let rows = take(batch);
                let Some(results) = &results else { return };
                let emit = || {
                    clock.check(stamp_of(&capability)?, &rows)?;
                    emit_rows(&tracing, results, rows)
                };
                if let Some(mut emitted) = tracing.unless_failed(&name, emit) {
                    output.session(&capability).give_container(&mut emitted);
                }
            });
            // Every input starts at the least timestamp, which says nothing about its rows.
            if !frontier.less_equal(&T::minimum()) {
                let watermark = clock.watermark(frontier);
                tracing.unless_failed(&name, || tracing.advance_output(about.global_id, watermark));
            }
            held.downgrade(frontier.frontier().iter());
        }
    })
}

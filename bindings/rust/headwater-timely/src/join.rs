//! A join on equal keys and nearby times.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::mem::take;
use std::time::Duration;

use headwater::{Result, Timestamp, Traced};
use timely::dataflow::channels::pact::Pipeline;
use timely::dataflow::operators::{CapabilitySet, InputCapability, Operator};

use crate::clock::Clock;
use crate::operator::{Batches, stamp_of};
use crate::{Row, Ticks, TracedStream, Tracing};

const NAME: &str = "interval_join";

/// The rows of one input that may yet be matched.
pub(crate) struct Side<T, K, D> {
    key: Box<dyn FnMut(&D) -> K>,
    /// A row matches those from `before` its time until `after` it.
    before: Duration,
    after: Duration,
    /// By key, time and order of arrival.
    rows: BTreeMap<(K, Timestamp, u64), (T, Traced<D>)>,
    oldest: BinaryHeap<Reverse<(Timestamp, u64, K)>>,
    arrivals: u64,
}

impl<T: Ticks, K: Ord + Clone, D> Side<T, K, D> {
    pub fn new(key: Box<dyn FnMut(&D) -> K>, before: Duration, after: Duration) -> Self {
        Self {
            key,
            before,
            after,
            rows: BTreeMap::new(),
            oldest: BinaryHeap::new(),
            arrivals: 0,
        }
    }

    /// Keeps the rows, and shows `pair` each of their matches, with the later timestamp and time.
    fn add<E>(
        &mut self,
        clock: Clock,
        (capability, rows): (&InputCapability<T>, Vec<Row<D>>),
        other: &Side<T, K, E>,
        mut pair: impl FnMut(&T, Timestamp, &Traced<D>, &Traced<E>) -> Result<()>,
    ) -> Result<()> {
        let stamp = stamp_of(capability)?;
        clock.check(stamp, &rows)?;
        for (time, row) in rows {
            let key = (self.key)(&row);
            let first = (key.clone(), time - self.before, 0);
            let last = (key.clone(), time + self.after, u64::MAX);
            for ((_, its_time, _), (its_stamp, found)) in other.rows.range(&first..=&last) {
                pair(stamp.max(its_stamp), time.max(*its_time), &row, found)?;
            }
            self.arrivals += 1;
            self.oldest.push(Reverse((time, self.arrivals, first.0)));
            self.rows
                .insert((key, time, self.arrivals), (stamp.clone(), row));
        }
        Ok(())
    }

    /// Drops the rows that the other input has left behind.
    fn expire(&mut self, watermark: Timestamp) {
        let after = self.after;
        let is_past = |time| watermark == Timestamp::MAX || time + after < watermark;
        while self.oldest.peek().is_some_and(|row| is_past(row.0.0)) {
            if let Some(Reverse((time, arrival, key))) = self.oldest.pop() {
                self.rows.remove(&(key, time, arrival));
            }
        }
    }
}

pub(crate) fn join<'scope, T: Ticks, K: Ord + Clone + 'static, L, R, O: 'static>(
    tracing: &Tracing,
    (left, mut lefts): (TracedStream<'scope, T, L>, Side<T, K, L>),
    (right, mut rights): (TracedStream<'scope, T, R>, Side<T, K, R>),
    mut combine: impl FnMut(&L, &R) -> O + 'static,
) -> TracedStream<'scope, T, O>
where
    L: 'static,
    R: 'static,
{
    let (tracing, clock) = (tracing.clone(), tracing.clock());
    left.binary_frontier::<_, Batches<Row<O>>, _, _, _, _>(
        right,
        Pipeline,
        Pipeline,
        NAME,
        |capability, _| {
            // Held until the rows that are past have gone, so their expiries precede the watermark.
            let mut held = CapabilitySet::from_elem(capability);
            move |(left, left_frontier), (right, right_frontier), output| {
                let mut joined = BTreeMap::<T, Vec<Row<O>>>::new();
                let mut pair = |stamp: &T, time, left: &Traced<L>, right: &Traced<R>| {
                    let row = tracing.tracker().join(left, right, &mut combine)?;
                    joined.entry(stamp.clone()).or_default().push((time, row));
                    Ok(())
                };
                left.for_each(|capability, batch| {
                    let batch = (&capability, take(batch));
                    tracing.unless_failed(NAME, || lefts.add(clock, batch, &rights, &mut pair));
                });
                right.for_each(|capability, batch| {
                    let batch = (&capability, take(batch));
                    let pair = |stamp: &T, time, right: &Traced<R>, left: &Traced<L>| {
                        pair(stamp, time, left, right)
                    };
                    tracing.unless_failed(NAME, || rights.add(clock, batch, &lefts, pair));
                });
                for (stamp, mut rows) in joined {
                    let capability = held.delayed(&stamp);
                    output.session(&capability).give_container(&mut rows);
                }
                lefts.expire(clock.watermark(right_frontier));
                rights.expire(clock.watermark(left_frontier));
                let (left, right) = (left_frontier.frontier(), right_frontier.frontier());
                held.downgrade(left.iter().chain(right.iter()).min());
            }
        },
    )
}

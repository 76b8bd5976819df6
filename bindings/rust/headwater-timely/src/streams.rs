//! The methods that streams gain.

use std::time::Duration;

use headwater::{Error, Result, ToRow, View};
use timely::ExchangeData;
use timely::dataflow::StreamVec;
use timely::dataflow::operators::vec::{Filter, Map};

use crate::hop::Hop;
use crate::join::Side;
use crate::operator::{each_batch, windowed};
use crate::tumble::Tumble;
use crate::{
    Emitted, Rejected, Row, Ticks, TracedStream, Tracing, Windowed, emit, exchange, inputs, join,
};

mod sealed {
    /// Only streams have these traits, so they can gain methods.
    pub trait Sealed {}
    impl<T: crate::Ticks, D> Sealed for timely::dataflow::StreamVec<'_, T, D> {}
}

/// The way into a [`TracedStream`].
pub trait Trace<'scope, T: Ticks, R>: sealed::Sealed {
    /// Makes each row an input of the table. The worker's index is the partition, and its rows are
    /// numbered from 1 as they arrive, or by their field marked `#[headwater(number)]`.
    ///
    /// A row's time is its field marked `#[headwater(event_time)]`, or else that of its timestamp.
    /// A row whose time is before its timestamp's is late, and fails the run.
    fn trace(self, tracing: &Tracing, table: &str) -> TracedStream<'scope, T, R>;

    /// As [`trace`](Self::trace), but a row that is late or malformed goes to the second stream,
    /// and the run goes on.
    fn try_trace(
        self,
        tracing: &Tracing,
        table: &str,
    ) -> (
        TracedStream<'scope, T, R>,
        StreamVec<'scope, T, Rejected<R>>,
    );
}

impl<'scope, T: Ticks, R: ToRow + 'static> Trace<'scope, T, R> for StreamVec<'scope, T, R> {
    fn trace(self, tracing: &Tracing, table: &str) -> TracedStream<'scope, T, R> {
        inputs::trace(self, tracing, table)
    }

    fn try_trace(
        self,
        tracing: &Tracing,
        table: &str,
    ) -> (
        TracedStream<'scope, T, R>,
        StreamVec<'scope, T, Rejected<R>>,
    ) {
        inputs::try_trace(self, tracing, table)
    }
}

fn make_steps<T, R: ToRow>(view: &View<R>, _: &T, rows: Vec<Row<R>>) -> Result<Vec<Row<R>>> {
    let step = |(time, row): Row<R>| {
        let (row, parent) = row.into_parts();
        Ok((time, view.derive(time, row, &[&parent])?))
    };
    rows.into_iter().map(step).collect()
}

/// Operators that keep track of ancestry.
///
/// Windows and joins work on the rows of their own worker, so first bring each key's rows together
/// with [`exchange_traced`](Self::exchange_traced). Those that take a [`Tracing`] report their
/// errors to it, and are not for use inside a loop, which they may keep from ever ending.
pub trait TracedOperators<'scope, T: Ticks, D: 'static>: sealed::Sealed {
    /// Changes each value, and keeps its time and ancestry.
    fn map_traced<O: 'static>(
        self,
        map: impl FnMut(D) -> O + 'static,
    ) -> TracedStream<'scope, T, O>;

    /// Makes any number of values of each, all with its time and ancestry.
    fn flat_map_traced<I: IntoIterator<Item: 'static>>(
        self,
        map: impl FnMut(D) -> I + 'static,
    ) -> TracedStream<'scope, T, I::Item>;

    /// Keeps the values that pass, and lets go of the others' ancestry.
    fn filter_traced(self, passes: impl FnMut(&D) -> bool + 'static) -> Self;

    /// Sends each row to the worker `route(row) % peers`. Within a process nothing is serialised.
    /// To another, each batch takes along one copy of the steps and inputs behind its rows.
    fn exchange_traced(self, tracing: &Tracing, route: impl FnMut(&D) -> u64 + 'static) -> Self
    where
        D: ExchangeData;

    /// Folds each key's rows into windows of one size, aligned to 1970 like SQL's `TUMBLE`. A
    /// window closes when the frontier reaches its end, and has the ancestry of all its rows.
    fn tumble<K: Ord + 'static, A: Default + 'static>(
        self,
        tracing: &Tracing,
        size: Duration,
        key: impl FnMut(&D) -> K + 'static,
        fold: impl FnMut(&mut A, D) + 'static,
    ) -> TracedStream<'scope, T, Windowed<K, A>>;

    /// The same for windows that start every `slide`, like SQL's `HOP`. Each row is folded once,
    /// into a pane, and `merge` folds a window's panes in order of time.
    fn hop<K: Ord + Clone + 'static, A: Default + 'static>(
        self,
        tracing: &Tracing,
        slide: Duration,
        size: Duration,
        key: impl FnMut(&D) -> K + 'static,
        fold: impl FnMut(&mut A, D) + 'static,
        merge: impl FnMut(&mut A, &A) + 'static,
    ) -> TracedStream<'scope, T, Windowed<K, A>>;

    /// Combines each row with those of `other` that have its key, and a time from `before` its own
    /// until `after` it, both included. A pair has the later time, and the ancestry of both rows.
    fn interval_join<E: 'static, K: Ord + Clone + 'static, O: 'static>(
        self,
        tracing: &Tracing,
        other: TracedStream<'scope, T, E>,
        before_and_after: (Duration, Duration),
        key: impl FnMut(&D) -> K + 'static,
        other_key: impl FnMut(&E) -> K + 'static,
        combine: impl FnMut(&D, &E) -> O + 'static,
    ) -> TracedStream<'scope, T, O>;

    /// Records each row as a step of the view, which explanations show between a result and its
    /// inputs. After a window or a join, put it behind any filter: what is dropped then costs less.
    fn step(self, tracing: &Tracing, view: &str) -> Self
    where
        D: ToRow;

    /// Makes each row a result of the output, and sends it to the feed of its process. The feed's
    /// watermark follows the least frontier of all outputs.
    fn emit(self, tracing: &Tracing, output: &str) -> StreamVec<'scope, T, Emitted<D>>
    where
        D: ToRow;
}

impl<'scope, T: Ticks, D: 'static> TracedOperators<'scope, T, D> for TracedStream<'scope, T, D> {
    fn map_traced<O: 'static>(
        self,
        mut map: impl FnMut(D) -> O + 'static,
    ) -> TracedStream<'scope, T, O> {
        self.map(move |(time, row)| (time, row.map(&mut map)))
    }

    fn flat_map_traced<I: IntoIterator<Item: 'static>>(
        self,
        mut map: impl FnMut(D) -> I + 'static,
    ) -> TracedStream<'scope, T, I::Item> {
        self.flat_map(move |(time, row)| {
            let values = row.map(&mut map).flat_map(std::convert::identity);
            values.map(move |row| (time, row))
        })
    }

    fn filter_traced(self, mut passes: impl FnMut(&D) -> bool + 'static) -> Self {
        self.filter(move |(_, row)| passes(row))
    }

    fn exchange_traced(self, tracing: &Tracing, route: impl FnMut(&D) -> u64 + 'static) -> Self
    where
        D: ExchangeData,
    {
        exchange::exchange(self, tracing, route)
    }

    fn tumble<K: Ord + 'static, A: Default + 'static>(
        self,
        tracing: &Tracing,
        size: Duration,
        key: impl FnMut(&D) -> K + 'static,
        fold: impl FnMut(&mut A, D) + 'static,
    ) -> TracedStream<'scope, T, Windowed<K, A>> {
        let windows = Tumble::new(tracing.tracker(), size, key, fold);
        windowed(self, tracing, "tumble", windows.map(|it| Box::new(it) as _))
    }

    fn hop<K: Ord + Clone + 'static, A: Default + 'static>(
        self,
        tracing: &Tracing,
        slide: Duration,
        size: Duration,
        key: impl FnMut(&D) -> K + 'static,
        fold: impl FnMut(&mut A, D) + 'static,
        merge: impl FnMut(&mut A, &A) + 'static,
    ) -> TracedStream<'scope, T, Windowed<K, A>> {
        let windows = Hop::new(tracing.tracker(), slide, size, merge);
        let pane = windows.as_ref().map(Hop::pane).map_err(Error::clone);
        let panes = pane.and_then(|pane| Tumble::new(tracing.tracker(), pane, key, fold));
        let panes = windowed(self, tracing, "hop", panes.map(|it| Box::new(it) as _));
        windowed(panes, tracing, "hop", windows.map(|it| Box::new(it) as _))
    }

    fn interval_join<E: 'static, K: Ord + Clone + 'static, O: 'static>(
        self,
        tracing: &Tracing,
        other: TracedStream<'scope, T, E>,
        (before, after): (Duration, Duration),
        key: impl FnMut(&D) -> K + 'static,
        other_key: impl FnMut(&E) -> K + 'static,
        combine: impl FnMut(&D, &E) -> O + 'static,
    ) -> TracedStream<'scope, T, O> {
        let left = (self, Side::new(Box::new(key), before, after));
        let right = (other, Side::new(Box::new(other_key), after, before));
        join::join(tracing, left, right, combine)
    }

    fn step(self, tracing: &Tracing, view: &str) -> Self
    where
        D: ToRow,
    {
        let declared = tracing.tracker().view(view);
        each_batch(self, tracing, format!("step {view}"), declared, make_steps)
    }

    fn emit(self, tracing: &Tracing, output: &str) -> StreamVec<'scope, T, Emitted<D>>
    where
        D: ToRow,
    {
        emit::emit(self, tracing, output)
    }
}

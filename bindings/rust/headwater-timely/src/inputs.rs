//! Making inputs of a stream's rows.

use std::convert::identity;

use headwater::{
    Error, ErrorKind, Handle, Result, Table, Timestamp, ToRow, Traced, Tracker, Value,
};
use timely::dataflow::StreamVec;
use timely::dataflow::operators::OkErr;

use crate::clock::Clock;
use crate::operator::each_batch;
use crate::{Row, Ticks, TracedStream, Tracing};

/// A row that [`try_trace`](crate::Trace::try_trace) left out. It is no input, and has no number.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rejected<R> {
    /// The row, as it was sent.
    pub row: R,
    /// [`ErrorKind::OutOfOrder`] if it was late, and [`ErrorKind::InvalidArgument`] if malformed.
    pub error: Error,
}

pub(crate) fn trace<'scope, T: Ticks, R: ToRow + 'static>(
    stream: StreamVec<'scope, T, R>,
    tracing: &Tracing,
    table: &str,
) -> TracedStream<'scope, T, R> {
    let partition = tracing.topology().partition_of(stream.scope().worker());
    let declared = partition.and_then(|partition| tracing.tracker().table(table, partition));
    let state = declared.map(|table| (table, tracing.clock()));
    each_batch(
        stream,
        tracing,
        format!("trace {table}"),
        state,
        make_inputs,
    )
}

fn make_inputs<T: Ticks, R: ToRow>(
    (table, clock): &(Table<R>, Clock),
    stamp: &T,
    rows: Vec<R>,
) -> Result<Vec<Row<R>>> {
    let inputs = table.input_batch(rows)?.into_iter();
    let inputs: Vec<_> = inputs
        .map(|row| (time_of(&*row, *clock, stamp), row))
        .collect();
    clock.check(stamp, &inputs)?;
    Ok(inputs)
}

fn time_of<R: ToRow>(row: &R, clock: Clock, stamp: &impl Ticks) -> Timestamp {
    match R::EVENT_TIME.map(|column| row.value(column)) {
        Some(Value::Timestamp(time)) => time,
        _ => clock.time(stamp),
    }
}

pub(crate) fn try_trace<'scope, T: Ticks, R: ToRow + 'static>(
    stream: StreamVec<'scope, T, R>,
    tracing: &Tracing,
    table: &str,
) -> (
    TracedStream<'scope, T, R>,
    StreamVec<'scope, T, Rejected<R>>,
) {
    let partition = tracing.topology().partition_of(stream.scope().worker());
    let state = partition.and_then(|partition| {
        tracing.tracker().table::<R>(table, partition)?;
        Ok(Partition {
            tracker: tracing.tracker().clone(),
            table: table.into(),
            partition,
            clock: tracing.clock(),
        })
    });
    each_batch(
        stream,
        tracing,
        format!("trace {table}"),
        state,
        Partition::try_inputs,
    )
    .ok_err(identity)
}

struct Partition {
    tracker: Tracker,
    table: String,
    partition: u32,
    clock: Clock,
}

impl Partition {
    fn try_inputs<T: Ticks, R: ToRow>(
        &self,
        stamp: &T,
        rows: Vec<R>,
    ) -> Result<Vec<Result<Row<R>, Rejected<R>>>> {
        let mut outcomes = Vec::with_capacity(rows.len());
        let (mut times, mut on_time) = (Vec::new(), Vec::new());
        for row in rows {
            let time = time_of(&row, self.clock, stamp);
            match self.clock.check(stamp, &[(time, ())]) {
                Ok(()) => {
                    times.push(time);
                    on_time.push(row);
                }
                Err(error) => outcomes.push(Err(Rejected { row, error })),
            }
        }
        let handles = self.handles_of(&on_time)?;
        for ((time, row), handle) in times.into_iter().zip(on_time).zip(handles) {
            outcomes.push(match handle {
                Ok(handle) => Ok((time, Traced::new(row, handle))),
                Err(error) if error.kind() == ErrorKind::InvalidArgument => {
                    Err(Rejected { row, error })
                }
                Err(error) => return Err(error),
            });
        }
        Ok(outcomes)
    }

    /// A table of references leaves the rows with us, also those that it refuses.
    fn handles_of<R: ToRow>(&self, rows: &[R]) -> Result<Vec<Result<Handle>>> {
        let table = self.tracker.table::<&R>(&self.table, self.partition)?;
        let handle = |input: Traced<&R>| input.into_parts().1;
        Ok(match table.input_batch(rows.iter().collect()) {
            Ok(inputs) => inputs.into_iter().map(handle).map(Ok).collect(),
            // A batch is taken whole or not at all, so find the rows at fault.
            Err(_) => rows
                .iter()
                .map(|row| table.input(row).map(handle))
                .collect(),
        })
    }
}

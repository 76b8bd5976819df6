//! Rows and their ancestry on the way to other workers.

use std::mem::take;

use headwater::{Error, ErrorKind, Result, Timestamp};
use serde::{Deserialize, Serialize};
use timely::ExchangeData;
use timely::dataflow::StreamVec;
use timely::dataflow::channels::pact::{Exchange, Pipeline};
use timely::dataflow::operators::{CapabilitySet, Operator};

use crate::ancestry::{Ancestry, export, import, without_ancestry};
use crate::operator::Batches;
use crate::pact::UnlessPanicking;
use crate::{Row, Ticks, TracedStream, Tracing};

const NAME: &str = "exchange_traced";

#[derive(Serialize, Deserialize)]
enum Message<D> {
    /// The key of some rows in the process's `LocalBatches`.
    Local(u64),
    Rows(Vec<(Timestamp, D)>, Vec<Ancestry>),
    /// The sender has dropped rows, so what is made of the others would be wrong.
    Failure(String),
}

impl<D: ExchangeData> Message<D> {
    fn encode(tracing: &Tracing, worker: usize, rows: Vec<Row<D>>) -> Result<Self> {
        if tracing.topology().is_local(worker) {
            return Ok(Self::Local(tracing.local_batches().put(Box::new(rows))));
        }
        let ancestry = export(tracing.tracker(), &rows)?;
        Ok(Self::Rows(without_ancestry(rows), ancestry))
    }

    fn decode(self, tracing: &Tracing) -> Result<Vec<Row<D>>> {
        match self {
            Self::Local(key) => tracing.local_batches().take(key),
            Self::Rows(values, ancestry) => import(tracing.tracker(), values, &ancestry),
            Self::Failure(cause) => Err(Error::new(ErrorKind::Cancelled, cause)),
        }
    }
}

pub(crate) fn exchange<'scope, T: Ticks, D: ExchangeData>(
    stream: TracedStream<'scope, T, D>,
    tracing: &Tracing,
    route: impl FnMut(&D) -> u64 + 'static,
) -> TracedStream<'scope, T, D> {
    tracing.unless_failed(NAME, || {
        tracing.topology().partition_of(stream.scope().worker())
    });
    if stream.scope().peers() == 1 {
        return stream;
    }
    let tracing = tracing.clone();
    let to_its_worker = Exchange::new(|(worker, _): &(usize, Message<D>)| *worker as u64);
    encode(stream, tracing.clone(), route).unary::<Batches<Row<D>>, _, _, _>(
        UnlessPanicking(to_its_worker),
        NAME,
        |_, _| {
            move |input, output| {
                input.for_each(|capability, messages| {
                    for (_, message) in messages.drain(..) {
                        if let Some(mut rows) =
                            tracing.unless_failed(NAME, || message.decode(&tracing))
                        {
                            output.session(&capability).give_container(&mut rows);
                        }
                    }
                });
            }
        },
    )
}

/// Makes a message for each worker and timestamp of the rows that are waiting.
fn encode<'scope, T: Ticks, D: ExchangeData>(
    stream: TracedStream<'scope, T, D>,
    tracing: Tracing,
    mut route: impl FnMut(&D) -> u64 + 'static,
) -> StreamVec<'scope, T, (usize, Message<D>)> {
    let (workers, topology) = (stream.scope().peers(), tracing.topology());
    stream.unary_frontier::<Batches<_>, _, _, _>(Pipeline, NAME, |capability, _| {
        // Lets a failure reach other processes before they see the frontier pass the gap.
        let mut held: CapabilitySet<T> = (topology.processes > 1)
            .then_some(capability)
            .into_iter()
            .collect();
        let mut by_worker: Vec<Vec<Row<D>>> = (0..workers).map(|_| Vec::new()).collect();
        move |(input, frontier), output| {
            input.for_each_stamp(|capability, batches| {
                for row in batches.flat_map(take) {
                    by_worker[(route(&row.1) % workers as u64) as usize].push(row);
                }
                let mut session = output.session(&capability);
                for (worker, rows) in by_worker.iter_mut().map(take).enumerate() {
                    if rows.is_empty() {
                        continue;
                    }
                    let encode = || Message::encode(&tracing, worker, rows);
                    if let Some(message) = tracing.unless_failed(NAME, encode) {
                        session.give((worker, message));
                    }
                }
            });
            if held.is_empty() {
                return;
            }
            match tracing.check() {
                Ok(()) => held.downgrade(frontier.frontier().iter()),
                Err(error) => {
                    let cause = format!("process {} failed: {error}", topology.process);
                    let others = (0..workers).filter(|&worker| !topology.is_local(worker));
                    let messages = others.map(|worker| (worker, Message::Failure(cause.clone())));
                    output.session(&take(&mut held)).give_iterator(messages);
                }
            }
        }
    })
}

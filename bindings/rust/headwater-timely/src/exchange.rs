//! Rows and their ancestry on the way to other workers.

use std::any::Any;
use std::collections::HashMap;
use std::mem::take;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use headwater::{Error, ErrorKind, Result, Timestamp};
use serde::{Deserialize, Serialize};
use timely::ExchangeData;
use timely::dataflow::StreamVec;
use timely::dataflow::channels::pact::{Exchange, Pipeline};
use timely::dataflow::operators::{CapabilitySet, Operator};

use crate::ancestry::{Ancestry, export, import, without_ancestry};
use crate::operator::Batches;
use crate::tracing::lock;
use crate::{Row, Ticks, TracedStream, Tracing};

const NAME: &str = "exchange_traced";

/// Where rows wait for another worker of this process. Only a ticket goes through timely, which in
/// some configurations makes bytes of all that it carries, even between threads.
#[derive(Debug, Default)]
pub(crate) struct Lockers(Mutex<HashMap<u64, Box<dyn Any + Send>>>);

impl Lockers {
    fn put(&self, rows: Box<dyn Any + Send>) -> u64 {
        // Shared, so that a ticket never opens a locker of another `Tracing`.
        static TICKETS: AtomicU64 = AtomicU64::new(0);
        let ticket = TICKETS.fetch_add(1, Ordering::Relaxed);
        lock(&self.0).insert(ticket, rows);
        ticket
    }

    fn take<V: Any>(&self, ticket: u64) -> Result<V> {
        let rows = lock(&self.0).remove(&ticket);
        let rows = rows.and_then(|rows| rows.downcast().ok());
        let message = "the workers of a process must share one `Tracing`";
        rows.map(|rows| *rows)
            .ok_or_else(|| Error::new(ErrorKind::InvalidArgument, message))
    }
}

#[derive(Serialize, Deserialize)]
enum Parcel<D> {
    Ticket(u64),
    Rows(Vec<(Timestamp, D)>, Vec<Ancestry>),
    /// The sender has dropped rows, so what is made of the others would be wrong.
    Failure(String),
}

impl<D: ExchangeData> Parcel<D> {
    fn pack(tracing: &Tracing, worker: usize, rows: Vec<Row<D>>) -> Result<Self> {
        if tracing.layout().is_here(worker) {
            return Ok(Self::Ticket(tracing.lockers().put(Box::new(rows))));
        }
        let ancestry = export(tracing.tracker(), &rows)?;
        Ok(Self::Rows(without_ancestry(rows), ancestry))
    }

    fn unpack(self, tracing: &Tracing) -> Result<Vec<Row<D>>> {
        match self {
            Self::Ticket(ticket) => tracing.lockers().take(ticket),
            Self::Rows(values, ancestry) => import(tracing.tracker(), values, &ancestry),
            Self::Failure(message) => Err(Error::new(ErrorKind::Cancelled, message)),
        }
    }
}

pub(crate) fn exchange<'scope, T: Ticks, D: ExchangeData>(
    stream: TracedStream<'scope, T, D>,
    tracing: &Tracing,
    route: impl FnMut(&D) -> u64 + 'static,
) -> TracedStream<'scope, T, D> {
    tracing.attempt(NAME, || tracing.layout().place(stream.scope().worker()));
    if stream.scope().peers() == 1 {
        return stream;
    }
    let tracing = tracing.clone();
    let to_its_worker = Exchange::new(|(worker, _): &(usize, Parcel<D>)| *worker as u64);
    pack(stream, tracing.clone(), route).unary::<Batches<Row<D>>, _, _, _>(
        to_its_worker,
        NAME,
        |_, _| {
            move |input, output| {
                input.for_each(|capability, parcels| {
                    for (_, parcel) in parcels.drain(..) {
                        if let Some(mut rows) = tracing.attempt(NAME, || parcel.unpack(&tracing)) {
                            output.session(&capability).give_container(&mut rows);
                        }
                    }
                });
            }
        },
    )
}

/// Makes a parcel for each worker and timestamp of the rows that are waiting.
fn pack<'scope, T: Ticks, D: ExchangeData>(
    stream: TracedStream<'scope, T, D>,
    tracing: Tracing,
    mut route: impl FnMut(&D) -> u64 + 'static,
) -> StreamVec<'scope, T, (usize, Parcel<D>)> {
    let (workers, layout) = (stream.scope().peers(), tracing.layout());
    stream.unary_frontier::<Batches<_>, _, _, _>(Pipeline, NAME, |capability, _| {
        // Lets word of a failure reach other processes before they see the frontier pass the gap.
        let mut held: CapabilitySet<T> = (layout.processes > 1)
            .then_some(capability)
            .into_iter()
            .collect();
        let mut shares: Vec<Vec<Row<D>>> = (0..workers).map(|_| Vec::new()).collect();
        move |(input, frontier), output| {
            input.for_each_stamp(|capability, batches| {
                for row in batches.flat_map(take) {
                    shares[(route(&row.1) % workers as u64) as usize].push(row);
                }
                let mut session = output.session(&capability);
                for (worker, rows) in shares.iter_mut().map(take).enumerate() {
                    if rows.is_empty() {
                        continue;
                    }
                    let pack = || Parcel::pack(&tracing, worker, rows);
                    if let Some(parcel) = tracing.attempt(NAME, pack) {
                        session.give((worker, parcel));
                    }
                }
            });
            if held.is_empty() {
                return;
            }
            match tracing.check() {
                Ok(()) => held.downgrade(frontier.frontier().iter()),
                Err(error) => {
                    let message = format!("process {} failed: {error}", layout.process);
                    let others = (0..workers).filter(|&worker| !layout.is_here(worker));
                    let parcels = others.map(|worker| (worker, Parcel::Failure(message.clone())));
                    output.session(&take(&mut held)).give_iterator(parcels);
                }
            }
        }
    })
}

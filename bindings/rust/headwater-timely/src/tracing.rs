//! What the workers of one process share.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use headwater::{Error, ErrorKind, Feed, Options, Result, Timestamp, Tracker};
use timely::Config;

use crate::clock::Clock;
use crate::local_batches::LocalBatches;
use crate::mutex::lock;
use crate::topology::Topology;

/// The years 1 to 9999, which are all that a tracker takes.
const TIMES: Range<Timestamp> =
    Timestamp::from_secs(-62_135_596_800)..Timestamp::from_secs(253_402_300_800);

/// The provenance of one process's part in one run. Clones are the same, and any thread may use
/// one. Build all of its dataflows before a worker takes its first step.
///
/// An operator cannot return an error, so the first is kept here, for [`check`](Self::check) and
/// [`finish`](Self::finish). From then on the operators drop their rows and the watermark stands
/// still: the dataflow drains, and makes no result that lacks a row.
#[derive(Clone, Debug)]
pub struct Tracing(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    tracker: Tracker,
    /// Has the feed, if there are several processes. An input may then leave and come back, which
    /// no count can follow, so this tracker imports every input, and the horizon expires them.
    feed_tracker: Option<Tracker>,
    clock: Clock,
    topology: Topology,
    local_batches: LocalBatches,
    failure: OnceLock<Error>,
    /// The watermark of each operator that emits. A frontier speaks for all workers, so this is
    /// the furthest that any has seen.
    outputs: Mutex<BTreeMap<usize, Option<Timestamp>>>,
}

impl Tracing {
    /// Tracing with the default options and no feed, for workers that will run with this `config`.
    ///
    /// The timestamp `n` stands for the time `n * tick` after 1970, and promises that no row sent
    /// under it has an earlier event time.
    pub fn open(config: &Config, tick: Duration) -> Result<Self> {
        Self::open_with(config, tick, &Options::new(), None)
    }

    /// The options are a [`Tracker`]'s. With several processes, a feed's inputs expire by the
    /// option `horizon`: set it to the most that a result's time can exceed that of its inputs.
    pub fn open_with(
        config: &Config,
        tick: Duration,
        options: &Options,
        feed: Option<&Feed>,
    ) -> Result<Self> {
        let (clock, topology) = (Clock::new(tick)?, Topology::of(config));
        let opened = Tracker::open_with(options, feed)?;
        let (tracker, feed_tracker) = match feed {
            Some(_) if topology.processes > 1 => (Tracker::open()?, Some(opened)),
            _ => (opened, None),
        };
        Ok(Self(Arc::new(Shared {
            tracker,
            feed_tracker,
            clock,
            topology,
            local_batches: LocalBatches::default(),
            failure: OnceLock::new(),
            outputs: Mutex::default(),
        })))
    }

    /// The tracker of every [`TracedStream`](crate::TracedStream), for sources and operators of
    /// your own. Leave emitting, advancing and finishing to this crate.
    pub fn tracker(&self) -> &Tracker {
        &self.0.tracker
    }

    /// Fails the run, unless it has failed already. Call it before you drop a row or close an input
    /// because of an error, so that what is left does not pass for the whole.
    pub fn fail(&self, error: Error) {
        self.0.failure.get_or_init(|| error);
    }

    /// The run's first error, if it has had one. Call it now and then while you feed the dataflow.
    pub fn check(&self) -> Result<()> {
        self.0.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// Ends the feed, once the workers have been joined. Returns how many handles have not been
    /// dropped. If the run failed or was cut short, it returns an error and the feed has no end.
    pub fn finish(&self) -> Result<u64> {
        self.check()?;
        let has_ended = |watermark: &Option<Timestamp>| *watermark == Some(Timestamp::MAX);
        if !lock(&self.0.outputs).values().all(has_ended) {
            let message = "the dataflow has not run to its end";
            return Err(Error::new(ErrorKind::OutOfOrder, message));
        }
        let held = self.0.tracker.finish()?;
        Ok(held
            + self
                .0
                .feed_tracker
                .as_ref()
                .map_or(Ok(0), Tracker::finish)?)
    }

    /// Does an operator's work, unless the run has failed. An error fails it.
    pub(crate) fn unless_failed<V>(
        &self,
        operator: &str,
        work: impl FnOnce() -> Result<V>,
    ) -> Option<V> {
        if self.0.failure.get().is_some() {
            return None;
        }
        work().map_err(|error| self.fail_in(operator, &error)).ok()
    }

    #[cold]
    fn fail_in(&self, operator: &str, error: &Error) {
        self.fail(Error::new(error.kind(), format!("{operator}: {error}")));
    }

    /// Holds the watermark back until this operator has one.
    pub(crate) fn add_output(&self, operator: usize) {
        lock(&self.0.outputs).entry(operator).or_default();
    }

    pub(crate) fn advance_output(&self, operator: usize, watermark: Timestamp) -> Result<()> {
        let mut outputs = lock(&self.0.outputs);
        let known = outputs.entry(operator).or_default();
        if *known >= Some(watermark) {
            return Ok(());
        }
        *known = Some(watermark);
        let least = outputs.values().copied().min().flatten();
        // Still under the lock, or another worker's watermark could overtake this one's expiries.
        match least.filter(|least| TIMES.contains(least)) {
            Some(least) => self.feed_tracker().unwrap_or(self.tracker()).advance(least),
            None => Ok(()),
        }
    }

    pub(crate) fn feed_tracker(&self) -> Option<&Tracker> {
        self.0.feed_tracker.as_ref()
    }

    pub(crate) fn clock(&self) -> Clock {
        self.0.clock
    }

    pub(crate) fn topology(&self) -> Topology {
        self.0.topology
    }

    pub(crate) fn local_batches(&self) -> &LocalBatches {
        &self.0.local_batches
    }
}

//! One dataflow with every operator in it, and seeded rows to run it on.

use std::sync::{Arc, Mutex};

use headwater::{Feed, Options};
use headwater_timely::{Trace, TracedOperators, TracedStream, Tracing, Windowed};
use timely::Config;
use timely::dataflow::operators::{Inspect, Probe};
use timely::dataflow::{InputHandleVec, ProbeHandle};
use timely::worker::Worker;

use crate::model::Explained;
use crate::*;

pub type Points<'scope> = TracedStream<'scope, i64, Point>;

pub const EPOCHS: std::ops::Range<i64> = -8..10;

#[derive(Clone, Copy, Debug)]
pub struct Query {
    pub seed: u64,
    pub tumble: i64,
    pub slide: i64,
    pub size: i64,
    pub before: i64,
    pub after: i64,
    /// Whether all results go to worker 0, or each to the worker of its key.
    pub gather: bool,
    /// Whether the workers wait for each epoch's results, or run ahead as they like.
    pub in_step: bool,
    /// A worker that sends a late row, half way through.
    pub sends_late_row: Option<usize>,
    /// In place of the true one.
    pub horizon: Option<i64>,
}

impl Query {
    pub fn new(seed: u64) -> Self {
        // Windows that overlap evenly, overlap unevenly, leave gaps, and touch.
        let (slide, size) = [(3, 12), (4, 10), (7, 3), (5, 5)][seed as usize % 4];
        let mut random = Random(seed);
        Self {
            seed,
            tumble: 1 + random.below(9),
            slide,
            size,
            before: random.below(6),
            after: random.below(6),
            gather: false,
            in_step: seed % 3 != 0,
            sends_late_row: None,
            horizon: None,
        }
    }

    /// The most that a result's time exceeds that of an input.
    pub fn horizon(&self) -> i64 {
        (self.tumble + self.size).max(self.before).max(self.after)
    }

    pub fn worker_of(&self, key: i64) -> u64 {
        if self.gather { 0 } else { key as u64 }
    }

    /// What a worker reads of table 0 or 1 in an epoch: out of order, and up to two ticks early.
    pub fn rows(&self, table: u64, worker: usize, epoch: i64) -> Vec<Point> {
        let place = ((epoch - EPOCHS.start) as u64) << 16 | (worker as u64) << 1 | table;
        let mut random = Random(self.seed << 32 | place);
        let count = if (2..7).contains(&epoch) {
            0
        } else {
            random.below(7)
        };
        let row = |_| {
            let ts = epoch * TICK + random.below(3 * TICK);
            point(ts, random.below(6), random.below(100))
        };
        (0..count).map(row).collect()
    }

    pub fn open(&self, config: &Config, feed: Option<&Feed>) -> headwater::Result<Tracing> {
        let horizon = self.horizon.unwrap_or(self.horizon());
        let options = Options::new().set("horizon", format!("{horizon} microseconds"));
        Tracing::open_with(config, micros(TICK), &options, feed)
    }

    /// The work of each worker. It notes what it is told when it asks its results why.
    pub fn work(self, tracing: &Tracing, found: &Found) -> impl Fn(&mut Worker) + use<> {
        let (tracing, found) = (tracing.clone(), found.clone());
        move |worker| self.run(worker, &tracing, &found)
    }

    fn run(self, worker: &mut Worker, tracing: &Tracing, found: &Found) {
        let mut inputs = [InputHandleVec::new(), InputHandleVec::new()];
        let probe = ProbeHandle::new();
        worker.dataflow(|scope| {
            let left = inputs[0].to_stream(scope).trace(tracing, "left");
            let right = inputs[1].to_stream(scope).trace(tracing, "right");
            for (name, results) in self.build(tracing, left, right) {
                let found = found.clone();
                results
                    .exchange_traced(tracing, move |row| self.worker_of(row.key))
                    .emit(tracing, name)
                    .inspect(move |result| {
                        let why = result.why().unwrap();
                        assert_eq!(why.result().id().number(), result.number());
                        assert_eq!(why.result().time(), Some(result.time()));
                        found.lock().unwrap().push(Explained::of(&why));
                    })
                    .probe_with(&probe);
            }
        });
        for epoch in EPOCHS {
            for (table, input) in (0..).zip(&mut inputs) {
                input.advance_to(epoch);
                input.send_batch(&mut self.rows(table, worker.index(), epoch));
            }
            if epoch == 0 && self.sends_late_row == Some(worker.index()) {
                inputs[0].send(point(-1, 0, 1));
            }
            if self.in_step {
                worker.step_or_park_while(None, || probe.less_than(&epoch));
            } else if epoch % (worker.index() as i64 + 7) == 0 {
                worker.step();
            }
        }
    }

    /// `model::results` says the same without a dataflow.
    fn build<'scope>(
        self,
        tracing: &Tracing,
        left: Points<'scope>,
        right: Points<'scope>,
    ) -> [(&'static str, Points<'scope>); 3] {
        let by_key = |rows: Points<'scope>| rows.exchange_traced(tracing, |row| row.key as u64);
        let hop = |rows| hop(by_key(rows), tracing, self.slide, self.size);

        // Each row goes to two workers.
        let left = left
            .filter_traced(|row| row.value % 5 != 0)
            .flat_map_traced(|row| [row.key, row.key + 1].map(|key| Point { key, ..row }));
        let sums = tumble(by_key(left.clone()), tracing, self.tumble)
            .filter_traced(|sum| sum.value % 3 != 0)
            .step(tracing, "sums")
            .map_traced(|sum| Point {
                key: sum.key / 3,
                ..sum
            });
        let reach = (self.before, self.after);
        let pairs = join(by_key(left), by_key(right.clone()), tracing, reach);
        [
            ("totals", hop(sums)),
            ("hops", hop(right)),
            ("pairs", pairs),
        ]
    }
}

pub type Found = Arc<Mutex<Vec<Explained>>>;

pub fn tumble<'scope>(rows: Points<'scope>, tracing: &Tracing, size: i64) -> Points<'scope> {
    rows.tumble(tracing, micros(size), key, add)
        .map_traced(total)
}

pub fn hop<'scope>(
    rows: Points<'scope>,
    tracing: &Tracing,
    slide: i64,
    size: i64,
) -> Points<'scope> {
    let merge = |sum: &mut i64, pane: &i64| *sum += pane;
    rows.hop(tracing, micros(slide), micros(size), key, add, merge)
        .map_traced(total)
}

pub fn join<'scope>(
    left: Points<'scope>,
    right: Points<'scope>,
    tracing: &Tracing,
    (before, after): (i64, i64),
) -> Points<'scope> {
    let reach = (micros(before), micros(after));
    left.interval_join(tracing, right, reach, key, key, |left, right| Point {
        value: left.value * 100 + right.value,
        ..*left
    })
}

fn key(row: &Point) -> i64 {
    row.key
}

fn add(sum: &mut i64, row: Point) {
    *sum += row.value;
}

fn total(window: Windowed<i64, i64>) -> Point {
    point(window.start.as_micros(), window.key, window.value)
}

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: i64) -> i64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((bits ^ bits >> 31) % bound as u64) as i64
    }
}

//! The `headwater-timely` crate, as a program uses it. One binary, and one type of row and of
//! timestamp where it can be, as timely is compiled afresh for each.

mod failures;
mod feed;
mod model;
mod processes;
mod query;
mod threads;

use std::time::Duration;

use headwater::{Timestamp, ToRow};
use serde::{Deserialize, Serialize};

type Failure = Box<dyn std::error::Error + Send + Sync>;
type Outcome = Result<(), Failure>;

/// All times and lengths in these tests are in microseconds, so that rows often lie on an edge.
const TICK: i64 = 4;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, ToRow, Serialize, Deserialize)]
struct Point {
    #[headwater(event_time)]
    ts: Timestamp,
    key: i64,
    value: i64,
}

fn point(ts: i64, key: i64, value: i64) -> Point {
    let ts = Timestamp::from_micros(ts);
    Point { ts, key, value }
}

fn micros(length: i64) -> Duration {
    Duration::from_micros(length as u64)
}

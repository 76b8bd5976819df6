//! The `headwater` crate, as a program uses it. One binary, so that it is linked once.

mod arrow;
mod change;
mod checkpoint;
mod decimal;
mod event_stream;
mod feed;
mod functions;
mod journal;
mod json;
mod log;
mod pipeline;
mod push;
mod questions;
mod recorded;
mod rows;
mod stat;
mod time;
mod tracker;

use headwater::{Error, ErrorKind, FromRow, Options, Pipeline, Row, Source, Timestamp, ToRow};

type Outcome = Result<(), Box<dyn std::error::Error + Send + Sync>>;

const POINTS: &str = "CREATE TABLE points (ts TIMESTAMP, n BIGINT) WITH (event_time = 'ts');";
const SUMS: &str =
    "SELECT sum(n) AS total FROM TUMBLE(points, ts, INTERVAL '10 seconds') GROUP BY window_start";

#[derive(Clone, Debug, PartialEq, ToRow, FromRow)]
struct Point {
    #[headwater(event_time)]
    ts: Timestamp,
    n: i64,
}

fn at(seconds: i64) -> Timestamp {
    Timestamp::from_secs(seconds)
}

fn point(seconds: i64, n: i64) -> Point {
    Point { ts: at(seconds), n }
}

fn over_points(select: &str, options: &Options) -> (Pipeline, Source) {
    let mut pipeline = Pipeline::open_with(&format!("{POINTS} {select}"), options, None).unwrap();
    let source = pipeline.open_source("points", 0).unwrap();
    (pipeline, source)
}

fn ids(rows: impl Iterator<Item = Row>) -> Vec<String> {
    rows.map(|row| row.id().to_string()).collect()
}

/// One column of the results that are ready.
fn column<T: for<'a> headwater::FromValue<'a>>(pipeline: &mut Pipeline, name: &str) -> Vec<T> {
    pipeline
        .results()
        .map(|row| row.unwrap().get(name).unwrap())
        .collect()
}

#[track_caller]
fn assert_fails<T>(result: Result<T, Error>, kind: ErrorKind, words: &str) {
    let error = result.err().expect("the call fails");
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(words), "{error}");
}

#[test]
fn types_may_cross_threads() {
    use headwater::*;
    fn shareable<T: Send + Sync>() {}
    shareable::<(
        Pipeline,
        Options,
        Feed,
        Reader,
        Canceller,
        Event,
        Explanation,
        Row,
        Error,
    )>();
    shareable::<(
        Tracker,
        Table<Point>,
        View<Point>,
        Output<Point>,
        Traced<Point>,
        Group<i64>,
    )>();
    shareable::<(Batch, Results, Rejection, Journal, Cursor)>();
    shareable::<(Finding, Summary, Comparison, Difference, Change)>();
    assert_eq!(size_of::<Traced<()>>(), size_of::<usize>());
    assert!(version() >= 1000);
}

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::Arc;

use headwater::ErrorKind::InvalidArgument;
use headwater::{Batch, Column, Tracker, Value};

use crate::rows::{Everything, over_everything, samples};
use crate::*;

#[derive(Clone, Debug, PartialEq, ToRow, FromRow)]
struct Message {
    #[headwater(number)]
    offset: u64,
    #[headwater(skip)]
    headers: Vec<(String, String)>,
    #[headwater(event_time)]
    ts: Timestamp,
    n: i64,
}

fn message(offset: u64) -> Message {
    Message {
        offset,
        headers: vec![],
        ts: at(1),
        n: 2,
    }
}

#[test]
fn a_field_gives_the_number_or_is_skipped() -> Outcome {
    assert_eq!(
        Vec::from_iter(Message::COLUMNS.iter().map(|c| c.0)),
        ["ts", "n"]
    );
    let (mut pipeline, source) = over_points(SUMS, &Options::new());
    let headers = vec![("key".into(), "value".into())];
    pipeline.push(
        source,
        &Message {
            headers,
            ..message(41)
        },
    )?;
    pipeline.push_rows(source, &[&message(7), &message(u64::MAX)])?;
    pipeline.finish()?;
    let inputs = pipeline.explanations().next().unwrap()?.inputs();
    let back: Result<Vec<Message>, _> = inputs.map(|input| input.to()).collect();
    assert_eq!(back?, [7, 41, u64::MAX].map(message));

    let tracker = Tracker::open()?;
    let (table, totals) = (tracker.table("points", 0)?, tracker.output("totals")?);
    let (one, many) = (
        table.input(message(9))?,
        table.input_batch(vec![message(5)])?,
    );
    let (_, total) = totals.emit(at(1), point(1, 4), &[one.handle(), many[0].handle()])?;
    assert_eq!(
        ids(tracker.why(total.handle())?.inputs()),
        ["points:5", "points:9"]
    );
    Ok(())
}

struct Numbered<R>(Option<u64>, R);

impl<R: ToRow> ToRow for Numbered<R> {
    const COLUMNS: &'static [(&'static str, headwater::Type)] = R::COLUMNS;

    fn value(&self, column: usize) -> Value<'_> {
        self.1.value(column)
    }

    fn row_number(&self) -> Option<u64> {
        self.0
    }
}

#[test]
fn one_numbered_row_of_every_type() -> Outcome {
    let (mut pipeline, source) = over_everything();
    for (number, sample) in (10..).zip(samples()) {
        pipeline.push(source, &Numbered(Some(number), &sample))?;
        let why = pipeline.explanations().next().unwrap()?;
        let input = why.inputs().next().unwrap();
        assert_eq!(
            (input.id().number(), input.to::<Everything>()?),
            (number, sample)
        );
    }
    let mixed = [Some(1), None].map(|number| Numbered(number, Everything::default()));
    assert_fails(
        pipeline.push_rows(source, &mixed),
        InvalidArgument,
        "not all",
    );
    Ok(())
}

struct Counting;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

// SAFETY: it passes every call on.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static COUNTING: Counting = Counting;

#[test]
fn one_row_needs_no_allocation() -> Outcome {
    let columns: String = (0..70).map(|n| format!(", c{n} BIGINT")).collect();
    for (width, allocations) in [(20, 0), (70, 1)] {
        let columns: String = columns.split_inclusive("BIGINT").take(width).collect();
        let table = format!("CREATE TABLE t (ts TIMESTAMP{columns}) WITH (event_time = 'ts')");
        let mut pipeline = Pipeline::open(&format!("{table}; SELECT c19 FROM t"))?;
        let source = pipeline.open_source("t", 0)?;
        let mut row = vec![Value::BigInt(3); width + 1];
        row[0] = Value::Timestamp(at(1));
        let before = ALLOCATIONS.get();
        pipeline.push_values(source, &row)?;
        assert_eq!(ALLOCATIONS.get() - before, allocations);
        assert_eq!(column::<i64>(&mut pipeline, "c19"), [3]);
    }

    let (mut pipeline, source) = over_points(SUMS, &Options::new());
    pipeline.push(source, &message(1))?;
    let before = ALLOCATIONS.get();
    pipeline.push(source, &message(2))?;
    assert_eq!(ALLOCATIONS.get(), before);
    Ok(())
}

type Cells = (Vec<i64>, Vec<i64>);

fn as_batch((ts, n): &Cells) -> headwater::Result<Batch<'_>> {
    Batch::new([Column::timestamps(ts), Column::bigints(n)])
}

#[test]
fn owned_cells_last_as_long_as_they_are_needed() -> Outcome {
    let (mut pipeline, source) = over_points(SUMS, &Options::new());
    let cells = Arc::new((vec![0; 2000], Vec::from_iter(1..=2000)));
    let watched = Arc::downgrade(&cells);
    let too_few = pipeline.push_owned(source, cells.clone(), |(ts, _)| {
        Batch::new([Column::timestamps(ts)])
    });
    assert_fails(too_few, InvalidArgument, "columns");
    assert_eq!(pipeline.push_owned(source, cells, as_batch)?, 2000);
    pipeline.finish()?;

    let why = pipeline.explanations().next().unwrap()?;
    assert!(
        why.inputs()
            .map(|row| row.get::<i64>("n").unwrap())
            .eq(1..=2000)
    );
    drop(pipeline);
    assert_eq!(watched.strong_count(), 0);
    Ok(())
}

#[test]
fn a_generated_column_may_be_left_out() -> Outcome {
    #[derive(ToRow)]
    struct Bare {
        n: i64,
    }
    let mut pipeline = Pipeline::open(
        "CREATE TABLE t (ts TIMESTAMP GENERATED ALWAYS AS (to_timestamp(n)) STORED, n BIGINT)
         WITH (event_time = 'ts'); SELECT ts FROM t",
    )?;
    let t = pipeline.open_source("t", 0)?;
    pipeline.push(t, &Bare { n: 1 })?;
    pipeline.push_rows(t, &[Bare { n: 2 }, Bare { n: 3 }])?;
    pipeline.push(t, &point(99, 4))?;
    pipeline.push_values(t, &[Value::BigInt(5)])?;
    pipeline.push_values(t, &[Value::Null, Value::BigInt(6)])?;
    pipeline.push_batch(t, &Batch::new([Column::bigints(&[7])])?)?;
    let times = column::<Timestamp>(&mut pipeline, "ts");
    assert_eq!(times, [1, 2, 3, 4, 5, 6, 7].map(at));
    Ok(())
}

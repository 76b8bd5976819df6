//! `push_bench METERS DAYS`: the loop of tests/bench/push_bench.c, through the safe crate. It is
//! run with columns, with slices of structs, and with one struct at a time.

use std::ffi::c_long;

use headwater::{Batch, Column, Pipeline, Source, Timestamp, ToRow};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const BATCH_ROWS: usize = 4096;

unsafe extern "C" {
    /// The CPU time of this process, in microseconds.
    safe fn clock() -> c_long;
}

#[derive(ToRow)]
struct Reading {
    ts: Timestamp,
    meter: i64,
    wh: i64,
}

/// Every fifth day, one meter in a hundred uses nothing.
fn reading(hour: i64, meter: i64) -> Reading {
    let is_dark = hour / 24 % 5 == 2 && meter % 100 == 0;
    Reading {
        ts: Timestamp::from_secs(1_704_067_200 + hour * 3600),
        meter,
        wh: if is_dark {
            0
        } else {
            20 + (meter + hour) % 128
        },
    }
}

fn pull_all(pipeline: &mut Pipeline) -> Result<usize> {
    let mut count = 0;
    while let Some(results) = pipeline.pull()? {
        count += results.batch().len();
    }
    Ok(count)
}

fn nanoseconds_a_row(
    rows: usize,
    expected_blackouts: usize,
    push: impl Fn(&mut Pipeline, Source, std::ops::Range<usize>) -> headwater::Result<usize>,
) -> Result<f64> {
    let mut pipeline = Pipeline::open(include_str!(
        "../../../../../tests/system/interop/query.sql"
    ))?;
    let source = pipeline.open_source("readings", 0)?;
    let (start, mut blackouts) = (clock(), 0);
    for first in (0..rows).step_by(BATCH_ROWS) {
        push(&mut pipeline, source, first..rows.min(first + BATCH_ROWS))?;
        blackouts += pull_all(&mut pipeline)?;
    }
    pipeline.finish()?;
    blackouts += pull_all(&mut pipeline)?;
    let seconds = (clock() - start) as f64 / 1e6;

    if blackouts != expected_blackouts {
        return Err("the wrong number of blackouts".into());
    }
    Ok(seconds * 1e9 / rows as f64)
}

fn main() -> Result<()> {
    let [meters, days] = &std::env::args().collect::<Vec<_>>()[1..] else {
        return Err("usage: push_bench METERS DAYS".into());
    };
    let (meters, days): (i64, i64) = (meters.parse()?, days.parse()?);
    let readings = || (0..days * 24).flat_map(|hour| (0..meters).map(move |m| reading(hour, m)));
    let blackouts = if meters > 700 {
        (days as usize + 2) / 5
    } else {
        0
    };

    let (ts, meter, wh): (Vec<_>, Vec<_>, Vec<_>) = readings()
        .map(|row| (row.ts.as_micros(), row.meter, row.wh))
        .collect();
    let columns = nanoseconds_a_row(ts.len(), blackouts, |pipeline, source, rows| {
        let batch = Batch::new([
            Column::timestamps(&ts[rows.clone()]),
            Column::bigints(&meter[rows.clone()]),
            Column::bigints(&wh[rows]),
        ])?;
        pipeline.push_batch(source, &batch)
    })?;
    drop((ts, meter, wh));

    let all: Vec<_> = readings().collect();
    let structs = nanoseconds_a_row(all.len(), blackouts, |pipeline, source, rows| {
        pipeline.push_rows(source, &all[rows])
    })?;
    let row = nanoseconds_a_row(all.len(), blackouts, |pipeline, source, rows| {
        for row in &all[rows.clone()] {
            pipeline.push(source, row)?;
        }
        Ok(rows.len())
    })?;
    println!(r#"{{"columns": {columns:.2}, "structs": {structs:.2}, "row": {row:.2}}}"#);
    Ok(())
}

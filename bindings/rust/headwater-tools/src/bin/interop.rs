//! Rust's part in the test that each language reads the feed of each.
//!
//!     interop write DIR    journals the query in tests/system/interop over its readings
//!     interop read DIR     prints a line for each event

use std::io::{BufWriter, Write};
use std::time::Duration;

use headwater::{Event, Feed, Options, Pipeline, Reader, Timestamp, Value};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn fixture(name: &str) -> Result<String> {
    Ok(std::fs::read_to_string(format!(
        "{}/../../../tests/system/interop/{name}",
        env!("CARGO_MANIFEST_DIR")
    ))?)
}

fn write(directory: &str) -> Result<()> {
    let feed = Feed::new()?;
    feed.journal(directory, &Options::new())?;
    let options = Options::new().set("keep_results", false);
    let mut pipeline = Pipeline::open_with(&fixture("query.sql")?, &options, Some(&feed))?;
    let readings = pipeline.open_source("readings", 0)?;
    for line in fixture("readings.csv")?.lines().skip(1) {
        let cells = line
            .split(',')
            .map(|cell| Ok(cell.parse()?))
            .collect::<Result<Vec<i64>>>()?;
        let [ts, meter, wh] = cells[..] else {
            return Err(format!("not a reading: {line}").into());
        };
        let ts = Value::Timestamp(Timestamp::from_secs(ts));
        pipeline.push_values(readings, &[ts, Value::BigInt(meter), Value::BigInt(wh)])?;
    }
    pipeline.finish()?;
    feed.drain(Duration::MAX)?;
    Ok(())
}

fn read(directory: &str) -> Result<()> {
    let mut out = BufWriter::new(std::io::stdout().lock());
    for event in Reader::open(directory, &Options::new())? {
        match event? {
            Event::Inputs(rows) => {
                for row in rows {
                    let (meter, wh): (i64, i64) = (row.get("meter")?, row.get("wh")?);
                    let ts = row.get::<Timestamp>("ts")?.as_micros();
                    writeln!(out, "input {} {ts} {meter} {wh}", row.id())?;
                }
            }
            Event::Result(why) => {
                let time = why.result().time().ok_or("a result has no time")?;
                write!(out, "result {} {}", why.result().id(), time.as_micros())?;
                why.inputs()
                    .try_for_each(|input| write!(out, " {}", input.id()))?;
                writeln!(out)?;
            }
            Event::Expired(mut rows) => {
                rows.try_for_each(|row| writeln!(out, "expired {}", row.id()))?;
            }
            Event::End => writeln!(out, "end")?,
            _ => {}
        }
    }
    Ok(out.flush()?)
}

fn main() -> Result<()> {
    match &std::env::args().collect::<Vec<_>>()[1..] {
        [action, directory] if action == "write" => write(directory),
        [action, directory] if action == "read" => read(directory),
        _ => Err("usage: interop write|read DIR".into()),
    }
}

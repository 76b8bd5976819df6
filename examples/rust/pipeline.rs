//! Runs a SQL query over simulated smart meters, and says which readings caused each alert.
//! Given a ZeroMQ endpoint, it also serves its feed there to the `subscriber` example.
//!
//!     cargo run --example pipeline [ENDPOINT]

use std::time::Duration;

use headwater::{Feed, FromRow, Options, Pipeline, Result, Timestamp, ToRow};

const QUERY: &str = "
    CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, wh BIGINT) WITH (event_time = 'ts');
    CREATE VIEW idle AS
      SELECT meter, window_time FROM TUMBLE(readings, ts, INTERVAL '1 day')
      GROUP BY meter, window_time HAVING sum(wh) = 0;
    CREATE VIEW blackouts AS
      SELECT count(*) AS meters FROM TUMBLE(idle, window_time, INTERVAL '1 day')
      GROUP BY window_start HAVING count(*) > 7";

#[derive(ToRow)]
struct Reading {
    ts: Timestamp,
    meter: i64,
    wh: i64,
}

#[derive(FromRow)]
struct Blackout {
    meters: u32,
}

/// Meters 40 to 47 lose power on the second day.
fn simulate(hour: i64, meter: i64) -> Reading {
    let is_dark = meter / 8 == 5 && hour / 24 == 1;
    Reading {
        ts: Timestamp::from_secs(1_704_067_200 + hour * 3600),
        meter,
        wh: if is_dark { 0 } else { 100 + meter },
    }
}

fn explain_alerts(pipeline: &mut Pipeline) -> Result<()> {
    for why in pipeline.explanations() {
        let why = why?;
        let (id, inputs) = (why.result().id(), why.inputs().len());
        let Blackout { meters } = why.result().to()?;
        println!("{id}: {meters} meters used nothing all day, as {inputs} readings show");
        for idle in why.steps() {
            let meter: i64 = idle.get("meter")?;
            let first: Vec<_> = idle.parents().take(2).map(|row| row.id().clone()).collect();
            println!(
                "  meter {meter}: {first:?} and {} more",
                idle.parents().len() - 2
            );
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    let feed = std::env::args()
        .nth(1)
        .map(|endpoint| serve(&endpoint))
        .transpose()?;
    let mut pipeline = Pipeline::open_with(QUERY, &Options::new(), feed.as_ref())?;
    let readings = pipeline.open_source("readings", 0)?;
    for hour in 0..3 * 24 {
        let rows: Vec<_> = (0..200).map(|meter| simulate(hour, meter)).collect();
        pipeline.push_rows(readings, &rows)?;
        explain_alerts(&mut pipeline)?;
    }
    pipeline.finish()?;
    explain_alerts(&mut pipeline)?;

    if let Some(feed) = feed {
        feed.drain(Duration::from_secs(10))?;
    }
    Ok(())
}

fn serve(endpoint: &str) -> Result<Feed> {
    let feed = Feed::new()?;
    println!(
        "Waiting for a subscriber at {}",
        feed.serve(endpoint, &Options::new())?
    );
    feed.wait_for_subscribers(1, Duration::MAX)?;
    Ok(feed)
}

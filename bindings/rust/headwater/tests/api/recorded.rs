//! A recorded run of a query that calls a function of ours.

use std::path::{Path, PathBuf};

use headwater::{Feed, Journal, Type};

use crate::*;

const METERS: &str = "CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, wh BIGINT, firmware TEXT)
                      WITH (event_time = 'ts');";

#[derive(ToRow)]
pub struct Reading {
    ts: Timestamp,
    meter: i64,
    wh: i64,
    firmware: &'static str,
}

/// Meter 7 has its own firmware, and alone reads more than 50.
pub fn readings(seconds: std::ops::Range<i64>) -> Vec<Reading> {
    let reading = |second, meter| Reading {
        ts: at(second),
        meter,
        wh: if meter == 7 { 100 + second } else { meter },
        firmware: if meter == 7 { "4.2" } else { "4.1" },
    };
    seconds
        .flat_map(|second| (1..=7).map(move |meter| reading(second, meter)))
        .collect()
}

pub fn peaks(seconds: u32, above: i64) -> String {
    format!(
        "{METERS} CREATE VIEW peaks AS SELECT meter, max(twice(wh)) AS peak
         FROM TUMBLE(readings, ts, INTERVAL '{seconds} seconds') GROUP BY meter, window_start
         HAVING max(twice(wh)) > {above}"
    )
}

/// Its closure owns memory, so that a call after it was dropped would show.
pub fn twice() -> Options {
    let factor = Box::new(2);
    Options::new().scalar("twice", &[Type::BigInt], move |rows| {
        let cells = rows.columns()[0].to_vec::<i64>()?;
        Ok(cells.iter().map(|cell| cell * *factor).collect())
    })
}

/// A journal's directory, which is removed when dropped.
pub struct Directory(pub PathBuf);

impl Directory {
    pub fn new(name: &str) -> Self {
        let name = format!("{name}-{}", std::process::id());
        Self(Path::new(env!("CARGO_TARGET_TMPDIR")).join(name))
    }

    pub fn start(&self, sql: &str, checkpoint: Option<&[u8]>) -> Result<(Pipeline, Source), Error> {
        let feed = Feed::new()?;
        let mut pipeline = Pipeline::open_with(sql, &twice(), Some(&feed))?;
        if let Some(checkpoint) = checkpoint {
            pipeline.restore(checkpoint)?;
        }
        let record = Options::new()
            .set("record", "1 day")
            .set("record_size", "64MiB");
        feed.journal(&self.0, &record)?;
        let source = pipeline.open_source("readings", 0)?;
        Ok((pipeline, source))
    }

    /// Records two windows, in each of which meter 7 has a peak.
    pub fn record(&self) -> Result<Journal, Error> {
        let (mut pipeline, source) = self.start(&peaks(20, 100), None)?;
        pipeline.push_rows(source, &readings(0..40))?;
        pipeline.finish()?;
        drop(pipeline);
        Journal::open(&self.0, &Options::new())
    }
}

impl Drop for Directory {
    fn drop(&mut self) {
        std::fs::remove_dir_all(&self.0).ok();
    }
}

//! The blackout query with hand-written operators: a thread for each, joined by channels.
//! `Traced` values carry their ancestry along, and dropping one lets its readings go.
//!
//!     cargo run --example tracker

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;
use std::time::Duration;

use headwater::{Explanation, Timestamp, ToRow, Traced, Tracker, TumblingWindows};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const DAY: Duration = Duration::from_secs(24 * 3600);

#[derive(Clone, ToRow)]
pub struct Reading {
    #[headwater(event_time)]
    pub ts: Timestamp,
    pub meter: i64,
    pub wh: i64,
}

#[derive(ToRow)]
struct Idle {
    meter: i64,
    window_time: Timestamp,
}

#[derive(ToRow)]
struct Blackout {
    day: Timestamp,
    meters: i64,
}

enum Message<T> {
    Row(Traced<T>),
    /// No later row has an earlier time.
    Watermark(Timestamp),
}

/// Makes inputs of readings that are in order of time.
fn read(tracker: &Tracker, readings: Vec<Reading>, to: SyncSender<Message<Reading>>) -> Result<()> {
    let table = tracker.table("readings", 0)?;
    let mut now = None;
    for reading in readings {
        if now.replace(reading.ts) != Some(reading.ts) {
            to.send(Message::Watermark(reading.ts))?;
        }
        to.send(Message::Row(table.input(reading)?))?;
    }
    Ok(to.send(Message::Watermark(Timestamp::MAX))?)
}

/// Passes on the meters that used nothing all day.
fn find_idle(
    tracker: &Tracker,
    from: Receiver<Message<Reading>>,
    to: SyncSender<Message<Idle>>,
) -> Result<()> {
    let view = tracker.view("idle")?;
    let mut sums = TumblingWindows::<i64, i64>::new(tracker, DAY)?;
    for message in from {
        match message {
            Message::Row(row) => sums.add(row.meter, row.ts, row, |sum, row| *sum += row.wh)?,
            Message::Watermark(now) => {
                for day in sums.advance(now)?.iter().filter(|day| *day.value == 0) {
                    let idle = Idle {
                        meter: day.key,
                        window_time: day.time(),
                    };
                    to.send(Message::Row(view.derive(
                        day.time(),
                        idle,
                        &[day.value.handle()],
                    )?))?;
                }
                to.send(Message::Watermark(now))?;
            }
        }
    }
    Ok(())
}

/// Explains the days on which more than seven meters were idle.
fn count_idle(tracker: &Tracker, from: Receiver<Message<Idle>>) -> Result<Vec<Explanation>> {
    let output = tracker.output("blackouts")?;
    let mut counts = TumblingWindows::<(), i64>::new(tracker, DAY)?;
    let mut alerts = Vec::new();
    for message in from {
        match message {
            Message::Row(idle) => counts.add((), idle.window_time, idle, |count, _| *count += 1)?,
            Message::Watermark(now) => {
                for day in counts.advance(now)?.iter().filter(|day| *day.value > 7) {
                    let blackout = Blackout {
                        day: day.start,
                        meters: *day.value,
                    };
                    let (_, alert) = output.emit(day.time(), blackout, &[day.value.handle()])?;
                    alerts.push(tracker.why(alert.handle())?);
                }
            }
        }
    }
    Ok(alerts)
}

pub fn blackouts(tracker: &Tracker, readings: Vec<Reading>) -> Result<Vec<Explanation>> {
    let (to_sums, from_reader) = sync_channel(1024);
    let (to_counts, from_sums) = sync_channel(1024);
    thread::scope(|scope| {
        let reader = scope.spawn(|| read(tracker, readings, to_sums));
        let sums = scope.spawn(|| find_idle(tracker, from_reader, to_counts));
        let alerts = count_idle(tracker, from_sums)?;
        sums.join().expect("summing does not panic")?;
        reader.join().expect("reading does not panic")?;
        Ok(alerts)
    })
}

fn main() -> Result<()> {
    // Meters 40 to 47 lose power on the second day.
    let hours = (0..3 * 24).flat_map(|hour| {
        (0..200).map(move |meter| Reading {
            ts: Timestamp::from_secs(1_704_067_200 + hour * 3600),
            meter,
            wh: i64::from(meter / 8 != 5 || hour / 24 != 1) * 250,
        })
    });
    let tracker = Tracker::open()?;
    for why in blackouts(&tracker, hours.collect())? {
        println!("{} has {} inputs", why.result().id(), why.inputs().len());
        for idle in why.steps() {
            let meter: i64 = idle.get("meter")?;
            println!("  meter {meter}: {} readings", idle.parents().len());
        }
    }
    println!("{} handles leaked", tracker.finish()?);
    Ok(())
}

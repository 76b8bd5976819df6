//! The blackout query as a timely dataflow, traced across its workers.
//!
//!     cargo run --example dataflow [WORKERS]

use std::time::Duration;

use headwater::{Timestamp, ToRow};
use headwater_timely::{Trace, TracedOperators, Tracing};
use serde::{Deserialize, Serialize};
use timely::dataflow::InputHandleVec;
use timely::dataflow::operators::{Inspect, Probe};
use timely::worker::Worker;

const HOUR: Duration = Duration::from_secs(3600);
const DAY: Duration = Duration::from_secs(24 * 3600);

#[derive(Clone, ToRow, Serialize, Deserialize)]
struct Reading {
    #[headwater(event_time)]
    ts: Timestamp,
    meter: i64,
    wh: i64,
}

#[derive(ToRow, Serialize, Deserialize)]
struct Idle {
    meter: i64,
}

#[derive(ToRow)]
struct Blackout {
    day: Timestamp,
    meters: i64,
}

fn work(worker: &mut Worker, tracing: &Tracing) -> headwater::Result<()> {
    let mut readings = InputHandleVec::<i64, Reading>::new();
    let probe = worker.dataflow(|scope| {
        let errors = tracing.clone();
        readings
            .to_stream(scope)
            .trace(tracing, "readings")
            .exchange_traced(tracing, |row| row.meter as u64)
            .tumble(
                tracing,
                DAY,
                |row| row.meter,
                |sum: &mut i64, row| *sum += row.wh,
            )
            .filter_traced(|day| day.value == 0)
            .map_traced(|day| Idle { meter: day.key })
            .step(tracing, "idle")
            .exchange_traced(tracing, |_| 0)
            .tumble(tracing, DAY, |_| 0, |count: &mut i64, _| *count += 1)
            .filter_traced(|day| day.value > 7)
            .map_traced(|day| Blackout {
                day: day.start,
                meters: day.value,
            })
            .emit(tracing, "blackouts")
            .inspect(move |blackout| match blackout.why() {
                Ok(why) => println!(
                    "{}: {} meters used nothing all day, as {} readings show",
                    why.result().id(),
                    blackout.meters,
                    why.inputs().len()
                ),
                Err(error) => errors.fail(error),
            })
            .probe()
            .0
    });

    // Meters 40 to 47 lose power on the second day. Each worker reads some of every hour.
    let first_hour = 1_704_067_200 / 3600;
    for hour in first_hour..first_hour + 3 * 24 {
        for meter in (0..200).skip(worker.index()).step_by(worker.peers()) {
            readings.send(Reading {
                ts: Timestamp::from_secs(hour * 3600),
                meter,
                wh: i64::from(meter / 8 != 5 || (hour - first_hour) / 24 != 1) * 250,
            });
        }
        readings.advance_to(hour + 1);
        worker.step_or_park_while(None, || probe.less_than(readings.time()));
        tracing.check()?;
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let workers = std::env::args().nth(1).map_or(Ok(2), |n| n.parse())?;
    let config = timely::Config::process(workers);
    let tracing = Tracing::open(&config, HOUR)?;
    let shared = tracing.clone();
    for outcome in tracing.execute(config, move |worker| work(worker, &shared))? {
        outcome?;
    }
    println!("{} handles leaked", tracing.finish()?);
    Ok(())
}

//! `bench_timely QUERY FILE`: a query on one Timely Dataflow worker, with no provenance and no
//! validation. A timestamp is the number of a pane, and a window is named by its last pane.

mod read;
mod windows;

use std::error::Error;
use std::fs::File;
use std::hash::Hash;
use std::io::{self, BufWriter, Write};

use timely::container::CapacityContainerBuilder;
use timely::dataflow::InputHandle;
use timely::dataflow::operators::Inspect;
use timely::dataflow::operators::vec::Filter;

use read::{Name, Named};
use windows::{Rows, Session, window};

const HOUR: u64 = 3600;
const DAY: u64 = 24 * HOUR;
const SLIDE: u64 = 30;
const LATENESS: u64 = 20;

fn daily(readings: Rows<[u64; 3]>) -> Rows<[u64; 3]> {
    window(
        readings,
        1,
        |&[_, meter, _]| meter,
        |total: &mut u64, [_, _, wh]| *total += wh,
        |day, meter, total| Some([meter, day * DAY, total]),
    )
}

fn blackouts<Row: 'static, Meter: Hash + Eq + 'static>(
    readings: Rows<Row>,
    cells: impl Fn(&Row) -> (Meter, u64) + Copy + 'static,
) -> Rows<[u64; 2]> {
    let idle = window(
        readings,
        1,
        move |row| cells(row).0,
        move |total: &mut u64, row| *total += cells(row).1,
        |_, _, total| (total == 0).then_some(()),
    );
    window(
        idle,
        1,
        |_| 0,
        |meters: &mut u64, _| *meters += 1,
        |day, _, meters| (meters > 7).then_some([day * DAY, meters]),
    )
}

/// A meter has one reading in a day's last hour, so the window does the join's work too.
fn anomalies(readings: Rows<[u64; 3]>) -> Rows<[u64; 3]> {
    window(
        readings,
        1,
        |&[_, meter, _]| meter,
        |(total, late): &mut (u64, u64), &[ts, _, wh]| {
            *total += wh;
            if ts % DAY >= DAY - HOUR {
                *late = wh;
            }
        },
        |_, meter, (total, late)| (2 * late > total).then_some([meter, total, late]),
    )
}

fn accidents(reports: Rows<[u64; 9]>) -> Rows<[u64; 3]> {
    let stopped = window(
        reports.filter(|&[kind, _, _, speed, ..]| kind == 0 && speed == 0),
        4,
        |&[_, _, car, ..]| car,
        |(count, place): &mut (u64, Option<u64>), &[.., pos]| {
            *place = (*count == 0 || *place == Some(pos)).then_some(pos);
            *count += 1;
        },
        |_, _, (count, place)| place.filter(|_| count == 4),
    );
    window(
        stopped,
        1,
        |&pos| pos,
        |cars: &mut u64, _| *cars += 1,
        |pane, pos, cars| (cars > 1).then_some([pos, (pane + 1) * SLIDE, cars]),
    )
}

fn sessions(events: Rows<Named>) -> Rows<(Name, Session)> {
    windows::sessions(events, 8).filter(|(_, session)| session.rows > 1)
}

fn by_number(readings: Rows<[u64; 3]>) -> Rows<[u64; 2]> {
    blackouts(readings, |&[_, meter, wh]| (meter, wh))
}

fn by_name(readings: Rows<Named>) -> Rows<[u64; 2]> {
    blackouts(readings, |&(_, meter, wh)| (meter, wh.unwrap_or(0)))
}

trait Print {
    fn print(&self, out: &mut impl Write) -> io::Result<()>;
}

impl<const N: usize> Print for [u64; N] {
    fn print(&self, out: &mut impl Write) -> io::Result<()> {
        let separator = |at| if at + 1 == N { '\n' } else { ',' };
        (0..N).try_for_each(|at| write!(out, "{}{}", self[at], separator(at)))
    }
}

impl Print for (Name, Session) {
    fn print(&self, out: &mut impl Write) -> io::Result<()> {
        let (device, it) = self;
        out.write_all(device.split(|&byte| byte == 0).next().unwrap_or_default())?;
        write!(out, ",{},{},{},{},", it.start, it.end, it.rows, it.levels)?;
        match it.peak {
            Some(peak) => writeln!(out, "{peak}"),
            None => writeln!(out),
        }
    }
}

/// Runs a query on what a reader of `read` gives. `$time` is the earliest that any row from this
/// one on can have.
macro_rules! run {
    ($file:expr, $read:expr, $pane:expr, |$row:ident: $type:ty| $time:expr, $query:expr) => {
        timely::execute_directly(move |worker| {
            let mut input = InputHandle::<u64, CapacityContainerBuilder<Vec<$type>>>::new();
            let mut out = BufWriter::new(io::stdout());
            worker.dataflow(|scope| {
                $query(input.to_stream(scope))
                    .inspect(move |row| row.print(&mut out).expect("cannot write the output"));
            });
            let (mut pane_end, mut count) = (0, 0u64);
            $read($file, |$row: $type| {
                if $time >= pane_end {
                    input.advance_to($time / $pane);
                    pane_end = (input.time() + 1) * $pane;
                }
                input.send($row);
                count += 1;
                if count % 2048 == 0 {
                    worker.step();
                }
            })
        })
    };
}

fn main() -> Result<(), Box<dyn Error>> {
    use read::{events, messages, numbers};
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [query, path] = arguments.as_slice() else {
        return Err("usage: bench_timely QUERY FILE".into());
    };
    let file = File::open(path)?;
    match query.as_str() {
        "blackouts" => run!(file, numbers, DAY, |row: [u64; 3]| row[0], by_number)?,
        "anomalies" => run!(file, numbers, DAY, |row: [u64; 3]| row[0], anomalies)?,
        "daily" => run!(file, numbers, DAY, |row: [u64; 3]| row[0], daily)?,
        "accidents" => run!(file, numbers, SLIDE, |row: [u64; 9]| row[1], accidents)?,
        "blackouts_json" => run!(file, messages, DAY, |row: Named| row.0, by_name)?,
        "sessions" => run!(file, events, 1, |row: Named| row.0 - LATENESS, sessions)?,
        _ => return Err(format!("there is no query {query}").into()),
    }
    Ok(())
}

//! `bench_timely QUERY FILE`: a query on one Timely Dataflow worker, with no provenance and no
//! validation. A timestamp is the number of a pane, and a window is named by its last pane.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};

use rustc_hash::FxHashMap;
use timely::container::CapacityContainerBuilder;
use timely::dataflow::channels::pact::Pipeline;
use timely::dataflow::operators::vec::Filter;
use timely::dataflow::operators::{Inspect, Operator};
use timely::dataflow::{InputHandle, Stream};

type Rows<'scope, Row> = Stream<'scope, u64, Vec<Row>>;

const DAY: u64 = 86_400;
const SLIDE: u64 = 30;

/// Folds rows by key into windows of `panes` panes, and finishes each group as its window closes.
fn window<'scope, In: 'static, Group: Default + 'static, Out: 'static>(
    rows: Rows<'scope, In>,
    panes: u64,
    key: impl Fn(&In) -> u64 + 'static,
    fold: impl Fn(&mut Group, &In) + 'static,
    finish: impl Fn(u64, u64, Group) -> Option<Out> + 'static,
) -> Rows<'scope, Out> {
    rows.unary_frontier::<CapacityContainerBuilder<Vec<Out>>, _, _, _>(
        Pipeline,
        "Window",
        |_, _| {
            let mut open = BTreeMap::new();
            let mut last_size = 0;
            move |(input, frontier), output| {
                input.for_each(|stamp, batch| {
                    let first = *stamp.least().expect("every batch has a time");
                    for pane in first..first + panes {
                        let (_, groups) = open.entry(pane).or_insert_with(|| {
                            let groups: FxHashMap<u64, Group> =
                                FxHashMap::with_capacity_and_hasher(last_size, Default::default());
                            (stamp.delayed(&pane, output.output_index()), groups)
                        });
                        for row in batch.iter() {
                            fold(groups.entry(key(row)).or_default(), row);
                        }
                    }
                    batch.clear();
                });
                while let Some(due) = open
                    .first_entry()
                    .filter(|due| !frontier.less_equal(due.key()))
                {
                    let (pane, (capability, groups)) = due.remove_entry();
                    last_size = groups.len();
                    let rows = groups
                        .into_iter()
                        .filter_map(|(key, group)| finish(pane, key, group));
                    output.session(&capability).give_iterator(rows);
                }
            }
        },
    )
}

fn daily(readings: Rows<[u64; 3]>) -> Rows<[u64; 3]> {
    window(
        readings,
        1,
        |&[_, meter, _]| meter,
        |total: &mut u64, [_, _, wh]| *total += wh,
        |day, meter, total| Some([meter, day * DAY, total]),
    )
}

fn blackouts(readings: Rows<[u64; 3]>) -> Rows<[u64; 2]> {
    window(
        daily(readings).filter(|&[_, _, total]| total == 0),
        1,
        |_| 0,
        |meters: &mut u64, _| *meters += 1,
        |day, _, meters| (meters > 7).then_some([day * DAY, meters]),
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

/// Visits the rows of a CSV file of natural numbers, past its header.
fn scan<const N: usize>(file: File, mut visit: impl FnMut([u64; N])) -> io::Result<()> {
    let mut file = BufReader::new(file);
    let mut block = Vec::new();
    file.skip_until(b'\n')?;
    while file.by_ref().take(1 << 17).read_to_end(&mut block)? > 0 {
        file.read_until(b'\n', &mut block)?;
        let mut bytes = block.iter();
        while bytes.len() > 0 {
            visit(std::array::from_fn(|_| {
                let digits = bytes.by_ref().take_while(|&&byte| byte >= b'0');
                digits.fold(0, |number, &digit| number * 10 + u64::from(digit - b'0'))
            }));
        }
        block.clear();
    }
    Ok(())
}

fn run<const IN: usize, const OUT: usize>(
    file: File,
    time_column: usize,
    pane: u64,
    query: fn(Rows<[u64; IN]>) -> Rows<[u64; OUT]>,
) -> io::Result<()> {
    timely::execute_directly(move |worker| {
        let mut input = InputHandle::<u64, CapacityContainerBuilder<Vec<[u64; IN]>>>::new();
        let mut out = BufWriter::new(io::stdout());
        worker.dataflow(|scope| {
            query(input.to_stream(scope)).inspect(move |row| {
                for (at, cell) in row.iter().enumerate() {
                    let separator = if at + 1 == OUT { '\n' } else { ',' };
                    write!(out, "{cell}{separator}").expect("cannot write the output");
                }
            });
        });
        let (mut pane_end, mut count) = (0, 0u64);
        scan(file, |row: [u64; IN]| {
            if row[time_column] >= pane_end {
                input.advance_to(row[time_column] / pane);
                pane_end = (input.time() + 1) * pane;
            }
            input.send(row);
            count += 1;
            if count % 2048 == 0 {
                worker.step();
            }
        })
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [query, path] = arguments.as_slice() else {
        return Err("usage: bench_timely QUERY FILE".into());
    };
    let file = File::open(path)?;
    match query.as_str() {
        "blackouts" => Ok(run(file, 0, DAY, blackouts)?),
        "daily" => Ok(run(file, 0, DAY, daily)?),
        "accidents" => Ok(run(file, 1, SLIDE, accidents)?),
        _ => Err("the queries are blackouts, daily and accidents".into()),
    }
}

use std::iter;
use std::time::Duration;

use headwater::ErrorKind::{Corrupt, InvalidArgument, OutOfMemory, OutOfOrder};
use headwater::{Explanation, Feed, Group, Handle, Reader, Traced, Tracker, TumblingWindows};

use crate::feed::graph;
use crate::*;

#[allow(dead_code)] // its `main`
#[path = "../../../../../examples/rust/tracker.rs"]
mod example;

fn explain(tracker: &Tracker, handle: &Handle) -> headwater::Result<Explanation> {
    let (_, result) = tracker.output("out")?.emit(at(0), point(0, 0), &[handle])?;
    tracker.why(result.handle())
}

fn inputs(tracker: &Tracker, handle: &Handle) -> Vec<String> {
    ids(explain(tracker, handle).unwrap().inputs())
}

#[test]
fn the_hand_written_blackout_query_agrees_with_sql() -> Outcome {
    // On day d, 6 + d % 4 meters are dark, and one more uses a single watt-hour.
    let reading = |hour: i64, meter: i64| {
        let (day, place) = (
            hour.div_euclid(24),
            (meter + hour.div_euclid(24) * 7).rem_euclid(30),
        );
        let wh = match place - (6 + day.rem_euclid(4)) {
            0 => i64::from(hour % 24 == 0),
            above => above.max(0),
        };
        example::Reading {
            ts: at(hour * 3600),
            meter,
            wh,
        }
    };
    let hours = (-4 * 24..4 * 24).flat_map(|hour| (0..30).map(move |meter| reading(hour, meter)));
    let readings: Vec<_> = hours.collect();

    let mut pipeline = Pipeline::open(include_str!(
        "../../../../../tests/system/interop/query.sql"
    ))?;
    let source = pipeline.open_source("readings", 0)?;
    pipeline.push_rows(source, &readings)?;
    pipeline.finish()?;
    let by_sql = pipeline.explanations().collect::<Result<Vec<_>, _>>()?;
    let tracker = Tracker::open()?;
    let by_hand = example::blackouts(&tracker, readings)?;

    let whole = |why: &Explanation| {
        let step = |step: Row| {
            format!(
                "{:?} {:?}",
                Vec::from_iter(step.values()),
                ids(step.parents())
            )
        };
        let mut steps: Vec<_> = why.steps().map(step).collect();
        steps.sort();
        format!(
            "{:?} {:?} {:?} {steps:?}",
            why.result(),
            why.result().time(),
            why.inputs()
        )
    };
    let sizes: Vec<_> = by_sql.iter().map(|why| why.inputs().len() / 24).collect();
    assert_eq!(sizes, [8, 9, 8, 9]);
    assert_eq!(
        Vec::from_iter(by_hand.iter().map(whole)),
        Vec::from_iter(by_sql.iter().map(whole))
    );
    assert_eq!(tracker.finish()?, 0);
    Ok(())
}

#[test]
fn an_input_expires_with_its_last_clone() -> Outcome {
    let feed = Feed::new()?;
    let mut reader = Reader::attach(&feed, &Options::new())?;
    let mut news = || {
        graph(iter::from_fn(|| {
            reader.next_timeout(Duration::ZERO).transpose()
        }))
    };
    let tracker = Tracker::open_with(&Options::new(), Some(&feed))?;
    let input = tracker.table("points", 0)?.input(point(1, 1))?;
    let copy = input.clone().map(|point| point.n);
    explain(&tracker, input.handle())?;
    drop(input);
    assert_eq!(news(), ["input points:1", "out:1 of points:1"]);

    std::thread::spawn(|| assert!(copy.filter(|&n| n > 1).is_none()))
        .join()
        .unwrap();
    assert_eq!(news(), ["expired points:1"]);
    tracker.advance(at(5))?;
    assert_fails(
        explain(&tracker, &Handle::default()),
        OutOfOrder,
        "watermark",
    );
    Ok(())
}

#[test]
fn joins_panes_and_sessions_reach_their_own_inputs() -> Outcome {
    let tracker = Tracker::open()?;
    let table = tracker.table("points", 0)?;
    let rows = table.input_batch((1..=4).map(|n| point(n, n)).collect())?;
    let joined = tracker.join(&rows[0], &rows[3], |left, right| left.n + right.n)?;
    assert_eq!(
        (*joined, inputs(&tracker, joined.handle()).join(" ")),
        (5, "points:1 points:4".into())
    );
    let halves: Vec<_> = rows[1]
        .clone()
        .flat_map(|point| [point.n, -point.n])
        .collect();
    assert_eq!(
        (*halves[1], inputs(&tracker, halves[1].handle()).concat()),
        (-2, "points:2".into())
    );

    let pane = |row: &Traced<Point>| {
        let mut group = Group::new(0)?;
        group
            .add(row.clone(), |sum, point| *sum += point.n)
            .map(|()| group)
    };
    let mut session = pane(&rows[0])?;
    session.merge(pane(&rows[1])?, |sum, other| *sum += other)?;
    assert_eq!(*session, 3);
    let [a, b, c] =
        [session, pane(&rows[2])?, pane(&rows[3])?].map(|pane| tracker.seal(pane).unwrap());
    let window = tracker.derive(&[a.handle(), b.handle(), a.handle()])?;
    assert_eq!(
        inputs(&tracker, &window),
        ["points:1", "points:2", "points:3"]
    );
    assert_eq!(
        inputs(&tracker, &tracker.derive(&[b.handle(), c.handle()])?),
        ["points:3", "points:4"]
    );
    let (sum, handle) = a.into_parts();
    assert_eq!(sum, 3);
    assert_eq!(inputs(&tracker, &handle), ["points:1", "points:2"]);
    Ok(())
}

#[test]
fn windows_close_once_and_in_order() -> Outcome {
    let tracker = Tracker::open()?;
    let mut windows = TumblingWindows::<char, u32>::new(&tracker, Duration::from_secs(10))?;
    let mut add = |key, time| {
        windows.add(
            key,
            at(time),
            Traced::new((), Handle::default()),
            |n, ()| *n += 1,
        )
    };
    [('b', 0), ('a', 9), ('a', 10), ('a', -1), ('b', 9)]
        .into_iter()
        .try_for_each(|(k, t)| add(k, t))?;

    let closed = windows.advance(at(10))?;
    let closed: Vec<_> = closed
        .iter()
        .map(|w| (w.start.as_secs(), w.key, *w.value))
        .collect();
    assert_eq!(closed, [(-10, 'a', 1), (0, 'a', 1), (0, 'b', 2)]);
    assert!(windows.advance(at(0))?.is_empty());
    let late = windows.add('a', at(9), Traced::new((), Handle::default()), |_, ()| ());
    assert_fails(late, OutOfOrder, "has closed");
    assert_eq!(windows.advance(Timestamp::MAX)?[0].end, at(20));
    for size in [Duration::ZERO, Duration::from_nanos(1500), Duration::MAX] {
        assert_fails(
            TumblingWindows::<(), ()>::new(&tracker, size),
            InvalidArgument,
            "long",
        );
    }
    Ok(())
}

#[test]
fn ancestry_crosses_to_another_tracker_only_as_bytes() -> Outcome {
    let (edge, cloud) = (Tracker::open()?, Tracker::open()?);
    let input = edge.table("points", 17)?.input_numbered(42, point(1, 5))?;
    let alarm = edge
        .view("alarms")?
        .derive(at(1), point(1, 50), &[input.handle()])?;
    assert_fails(explain(&cloud, alarm.handle()), InvalidArgument, "tracker");

    let bytes = edge.export(&[alarm.handle()])?;
    let why = explain(&cloud, &cloud.import(&bytes, 1)?[0])?;
    assert_eq!(ids(why.inputs()), ["points.17:42"]);
    assert_eq!(why.steps().next().unwrap().to::<Point>()?, *alarm);
    assert_fails(cloud.import(&bytes, 2), InvalidArgument, "1 handles");
    assert_fails(cloud.import(&bytes, usize::MAX), OutOfMemory, "no room");
    assert_fails(cloud.import(&bytes[..bytes.len() - 8], 1), Corrupt, "");
    Ok(())
}

#[test]
fn handles_may_be_forgotten_or_outlive_their_tracker() -> Outcome {
    let tracker = Tracker::open()?;
    let input = tracker.table("points", 0)?.input(point(1, 1))?;
    let mut group = Group::new(())?;
    group.add(input.clone(), |(), _| ())?;
    std::mem::forget(input.clone());
    assert_eq!(tracker.finish()?, 3);
    assert_fails(tracker.derive(&[input.handle()]), OutOfOrder, "");
    drop(tracker);

    group.add(input.clone(), |(), _| ())?;
    assert_fails(Tracker::open()?.seal(group), InvalidArgument, "tracker");
    Ok(())
}

#[test]
fn with_provenance_off_the_same_program_runs() -> Outcome {
    let tracker = Tracker::open_with(&Options::new().set("provenance", "off"), None)?;
    let input = tracker.table("points", 0)?.input(point(1, 1))?;
    let (number, result) = tracker
        .output("out")?
        .emit(at(1), point(1, 2), &[input.handle()])?;
    assert_eq!((number, result.n), (1, 2));
    assert_fails(tracker.why(result.handle()), OutOfOrder, "off");
    Ok(())
}

#[test]
fn a_long_chain_is_explained_and_dropped_on_a_small_stack() -> Outcome {
    let chain = || -> Outcome {
        let tracker = Tracker::open()?;
        let view = tracker.view("steps")?;
        let mut last = tracker.table("points", 0)?.input(point(0, 0))?;
        for n in 0..50_000 {
            last = view.derive(at(n), point(n, n), &[last.handle()])?;
        }
        let result = explain(&tracker, last.handle())?.result().clone();
        assert_eq!(
            iter::successors(Some(result), |row| row.parents().next()).count(),
            50_002
        );
        Ok(())
    };
    std::thread::Builder::new()
        .stack_size(256 << 10)
        .spawn(chain)?
        .join()
        .unwrap()
}

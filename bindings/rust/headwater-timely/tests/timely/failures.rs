//! Mistakes and faults in one process. Each reaches the caller, and leaves the feed without an end.

use std::cell::RefCell;
use std::rc::Rc;

use headwater::ErrorKind::{Cancelled, InvalidArgument, Io, OutOfOrder};
use headwater::{Error, ErrorKind};
use headwater_timely::{Trace, TracedOperators, Tracing};
use timely::Config;
use timely::dataflow::InputHandleVec;
use timely::dataflow::operators::Inspect;
use timely::dataflow::operators::vec::Map;

use crate::feed::Subscriber;
use crate::query::{Found, Points, Query};
use crate::threads::{Build, SteppedWorker, execute};
use crate::*;

#[track_caller]
fn assert_fails<T>(result: headwater::Result<T>, kind: ErrorKind, words: &str) {
    let error = result.err().expect("the call fails");
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(words), "{error}");
}

#[track_caller]
fn assert_run_fails(row: Point, kind: ErrorKind, words: &str, build: Build) {
    let mut stepped = SteppedWorker::new(build).unwrap();
    stepped.advance([1, 1]);
    stepped.inputs[0].send(row);
    assert_eq!(stepped.advance([9, 9]), [""; 0]);
    assert_fails(stepped.tracing.check(), kind, words);
    assert_fails(stepped.finish(), kind, words);
    assert_eq!(stepped.subscriber.new_events(), [""; 0]);
}

#[test]
fn operators_refuse_what_they_cannot_be() {
    let refuses = |words, build| assert_run_fails(point(4, 0, 0), InvalidArgument, words, build);
    refuses("tumble: a window cannot be 0ns long", |tracing, left, _| {
        query::tumble(left, tracing, 0)
    });
    refuses("hop: the slide must be", |tracing, left, _| {
        query::hop(left, tracing, 0, 5)
    });
    refuses("hop: the size must be", |tracing, left, _| {
        query::hop(left, tracing, 5, -1)
    });
    refuses("step left: left is already a table", |tracing, left, _| {
        left.step(tracing, "left")
    });
    refuses("emit out: out is already a view", |tracing, left, _| {
        left.step(tracing, "out")
    });
    for tick in [0, 1500].map(Duration::from_nanos) {
        let opened = Tracing::open(&Config::thread(), tick);
        assert_fails(opened, InvalidArgument, "a tick must be");
    }
}

#[test]
fn a_row_with_an_impossible_time_fails_the_run() {
    let words = "trace left: a row is late: its time is 3 µs, but it was sent at the timestamp 1";
    assert_run_fails(point(3, 0, 0), OutOfOrder, words, |_, left, _| left);
    let far = point(i64::MAX, 0, 0);
    assert_run_fails(far, InvalidArgument, "trace left: ", |_, left, _| left);
}

#[test]
fn a_row_that_another_operator_made_late_fails_the_run() {
    fn backdate(rows: Points) -> Points {
        rows.map(|(time, row)| (time - micros(1), row))
    }
    let refuses = |words, build| assert_run_fails(point(4, 0, 0), OutOfOrder, words, build);
    refuses("emit out: a row is late", |_, left, _| backdate(left));
    refuses("tumble: a row is late", |tracing, left, _| {
        query::tumble(backdate(left), tracing, 100)
    });
    refuses("interval_join: a row is late", |tracing, left, right| {
        query::join(right, backdate(left), tracing, (1, 1))
    });
}

#[test]
fn a_window_that_may_lack_rows_is_never_sent() -> Outcome {
    let mut stepped = SteppedWorker::new(|tracing, left, _| query::tumble(left, tracing, 8))?;
    stepped.inputs[0].send(point(0, 0, 1));
    assert_eq!(stepped.advance([1, 1]), ["watermark 4"]);
    stepped.tracing.fail(Error::new(Io, "the disk is gone"));
    stepped.tracing.fail(Error::new(Io, "and so is this"));
    assert_fails(stepped.finish(), Io, "the disk is gone");
    assert_eq!(stepped.subscriber.new_events(), [""; 0]);
    Ok(())
}

#[test]
fn a_dataflow_that_was_dropped_has_no_end() -> Outcome {
    let mut stepped = SteppedWorker::new(|_, left, _| left)?;
    stepped.advance([1, 1]);
    stepped.worker.drop_dataflow(0);
    assert_fails(stepped.finish(), OutOfOrder, "has not run to its end");
    assert_eq!(stepped.subscriber.new_events(), [""; 0]);
    Ok(())
}

#[test]
fn a_failure_stops_the_other_threads() -> Outcome {
    for mut query in threads::seeds(2).map(Query::new) {
        query.sends_late_row = Some(1);
        let (mut subscriber, config) = (Subscriber::new()?, Config::process(3));
        let tracing = query.open(&config, Some(&subscriber.feed))?;
        execute(config, Box::new(query.work(&tracing, &Found::default())))?;
        assert_fails(tracing.finish(), OutOfOrder, "a row is late");
        subscriber.assert_cut_short(&model::results(&query, 3));
    }
    Ok(())
}

#[test]
fn the_config_must_be_that_of_the_workers() -> Outcome {
    let query = Query::new(0);
    let tracing = query.open(&Config::thread(), None)?;
    let work = query.work(&tracing, &Found::default());
    execute(Config::process(2), Box::new(work))?;
    assert_fails(tracing.finish(), InvalidArgument, "of 2, but the `Tracing`");
    Ok(())
}

#[test]
fn workers_must_share_their_tracing() -> Outcome {
    let (query, config) = (Query::new(0), Config::process(2));
    let each = [query.open(&config, None)?, query.open(&config, None)?];
    let work = each
        .each_ref()
        .map(|own| query.work(own, &Found::default()));
    execute(config, Box::new(move |worker| work[worker.index()](worker)))?;
    let finished = each[0].finish().and(each[1].finish());
    assert_fails(finished, InvalidArgument, "must share one `Tracing`");
    Ok(())
}

#[test]
fn rows_that_are_late_or_malformed_can_be_set_aside() -> Outcome {
    let tracing = Tracing::open(&Config::thread(), micros(TICK))?;
    let shared = tracing.clone();
    let seen = tracing.execute(Config::thread(), move |worker| {
        let seen = Rc::new(RefCell::new(Vec::new()));
        let (of_results, of_rejected) = (seen.clone(), seen.clone());
        let mut input = InputHandleVec::<i64, Point>::new();
        worker.dataflow(|scope| {
            let (rows, rejected) = input.to_stream(scope).try_trace(&shared, "left");
            rejected.inspect(move |it| {
                of_rejected
                    .borrow_mut()
                    .push(format!("{:?} {}", it.error.kind(), it.row.value));
            });
            query::tumble(rows, &shared, 8)
                .emit(&shared, "out")
                .inspect(move |sum| {
                    let inputs =
                        Vec::from_iter(sum.why().unwrap().inputs().map(|row| row.id().clone()));
                    of_results
                        .borrow_mut()
                        .push(format!("{} from {inputs:?}", sum.value));
                });
        });
        input.advance_to(1);
        let times = [4, 3, i64::MAX, 5];
        input.send_batch(
            &mut (0..)
                .zip(times)
                .map(|(n, ts)| point(ts, 0, 1 << n))
                .collect(),
        );
        drop(input);
        while worker.step() {}
        seen.take()
    })?;
    assert_eq!(
        seen,
        [[
            "OutOfOrder 2",
            "InvalidArgument 4",
            "9 from [left:1, left:2]"
        ]]
    );
    assert_eq!(tracing.finish()?, 0);
    Ok(())
}

#[test]
fn a_worker_that_panics_is_an_error() -> Outcome {
    let (mut query, config) = (Query::new(0), Config::process(2));
    query.in_step = false;
    let tracing = query.open(&config, None)?;
    let work = query.work(&tracing, &Found::default());
    let outcome = tracing.execute(config, move |worker| {
        assert!(worker.index() == 0, "no such file");
        work(worker);
    });
    assert_fails(outcome, Cancelled, "worker 1 panicked: no such file");
    assert_fails(tracing.finish(), Cancelled, "no such file");
    Ok(())
}

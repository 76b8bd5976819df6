use std::path::Path;

use headwater::{Event, Feed, Reader};

use crate::*;

#[test]
fn a_restored_pipeline_has_its_open_windows() -> Outcome {
    let (mut first, source) = over_points(SUMS, &Options::new());
    first.push_rows(source, &[point(1, 1), point(11, 2), point(21, 4)])?;
    first.results().next();
    assert_fails(first.save(b""), ErrorKind::OutOfOrder, "the rest");
    first.results().next();
    let checkpoint = first.save(b"row 3")?.unwrap();

    let mut second = Pipeline::open(&format!("{POINTS} {SUMS}"))?;
    let damaged = &checkpoint[..checkpoint.len() - 8];
    assert_fails(second.restore(damaged), ErrorKind::Corrupt, "damaged");
    assert_eq!(second.restore(&checkpoint)?, b"row 3");
    let source = second.open_source("points", 0)?;
    second.push(source, &point(22, 8))?;
    second.finish()?;
    let why = second.explanations().next().unwrap()?;
    assert_eq!(why.result().id().to_string(), "result:3");
    assert_eq!(ids(why.inputs()), ["points:3", "points:4"]);
    Ok(())
}

#[test]
fn the_feed_says_what_a_skipped_source_may_have_lost() -> Outcome {
    let name = format!("skip-{}", std::process::id());
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let live = |checkpoint: Option<&[u8]>| {
        let (feed, sql) = (Feed::new()?, format!("{POINTS} {SUMS}"));
        let mut pipeline = Pipeline::open_with(&sql, &Options::new(), Some(&feed))?;
        checkpoint
            .map(|bytes| pipeline.restore(bytes))
            .transpose()?;
        feed.journal(&directory, &Options::new())?;
        let source = pipeline.open_source("points", 0)?;
        Ok::<_, Error>((pipeline, source))
    };
    let (mut pipeline, source) = live(None)?;
    pipeline.push(source, &point(1, 1))?;
    let checkpoint = pipeline.save(b"")?;
    pipeline.push(source, &point(12, 2))?;
    drop(pipeline);

    let (mut pipeline, source) = live(checkpoint.as_deref())?;
    assert_eq!(pipeline.skip(source)?, 2);
    pipeline.push(source, &point(15, 4))?;
    pipeline.finish()?;
    let mut spans = Vec::new();
    for event in Reader::open(directory.to_str().unwrap(), &Options::new())? {
        if let Event::Missing { from, to, .. } = event? {
            spans.push((from, to));
        }
    }
    assert_eq!(spans, [(Some(at(1)), None), (Some(at(1)), Some(at(15)))]);
    Ok(std::fs::remove_dir_all(directory)?)
}

#[test]
fn a_restored_tracker_has_its_handles() -> Outcome {
    let first = headwater::Tracker::open()?;
    let table = first.table("points", 0)?;
    let (one, two) = (table.input(point(1, 1))?, table.input(point(2, 2))?);
    let both = first.derive(&[one.handle(), two.handle()])?;
    let checkpoint = first.save(&[two.handle(), &both], b"row 2")?;
    assert_fails(
        first.clone().restore(&checkpoint),
        ErrorKind::OutOfOrder,
        "before you",
    );

    let mut second = headwater::Tracker::open()?;
    let (handles, positions) = second.restore(&checkpoint)?;
    assert_eq!((handles.len(), &positions[..]), (2, &b"row 2"[..]));
    let three = second.table("points", 0)?.input(point(3, 3))?;
    let parents = [&handles[1], three.handle()];
    let (_, result) = second.output("out")?.emit(at(3), point(0, 0), &parents)?;
    let why = second.why(result.handle())?;
    assert_eq!(ids(why.inputs()), ["points:1", "points:2", "points:3"]);
    Ok(())
}

#[test]
fn a_tracker_says_what_is_missing() -> Outcome {
    let feed = Feed::new()?;
    let reader = Reader::attach(&feed, &Options::new())?;
    let tracker = headwater::Tracker::open_with(&Options::new(), Some(&feed))?;
    tracker
        .table::<Point>("points", 0)?
        .missing(Some(at(1)), None)?;
    tracker.output::<Point>("out")?.missing(None, Some(at(2)))?;
    tracker.finish()?;
    let mut spans = Vec::new();
    for event in reader {
        if let Event::Missing { from, to, .. } = event? {
            spans.push((from, to));
        }
    }
    assert_eq!(spans, [(Some(at(1)), None), (None, Some(at(2)))]);
    Ok(())
}

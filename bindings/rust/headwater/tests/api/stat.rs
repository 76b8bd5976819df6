use std::path::Path;

use headwater::{Feed, Journal, Stat, Tracker};

use crate::*;

#[test]
fn a_pipeline_its_feed_and_its_journal_give_figures() -> Outcome {
    let name = format!("stat-{}", std::process::id());
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let feed = Feed::new()?;
    feed.journal(&directory, &Options::new())?;
    let sql = format!("{POINTS} {SUMS}");
    let mut pipeline = Pipeline::open_with(&sql, &Options::new(), Some(&feed))?;
    let source = pipeline.open_source("points", 0)?;
    pipeline.push_rows(source, &[point(1, 1), point(11, 2), point(2, 4)])?;
    assert_eq!(pipeline.stat(Some("points"), Stat::RejectedLate)?, Some(1));
    assert_eq!(pipeline.stat(None, Stat::Subscribers)?, None);
    assert_eq!(feed.stat(None, Stat::Subscribers)?, Some(0));
    assert_eq!(feed.stat(Some("result"), Stat::Results)?, Some(1));

    pipeline.finish()?;
    let mut journal = Journal::open(&directory, &Options::new())?;
    assert_eq!(journal.stat(None, Stat::Results)?, Some(2));
    assert_eq!(journal.stat(Some("points"), Stat::Results)?, None);
    assert!(journal.stat(None, Stat::JournalBytes)? > Some(0));
    drop((pipeline, feed));
    Ok(std::fs::remove_dir_all(directory)?)
}

#[test]
fn a_tracker_gives_figures() -> Outcome {
    let feed = Feed::new()?;
    let tracker = Tracker::open_with(&Options::new(), Some(&feed))?;
    let input = tracker.table("points", 0)?.input(point(1, 1))?;
    let output = tracker.output("out")?;
    output.emit(at(1), point(1, 1), &[input.handle()])?;
    assert_eq!(tracker.stat(Some("points"), Stat::RowsIn)?, Some(1));
    assert_eq!(tracker.stat(None, Stat::Results)?, Some(1));
    assert_eq!(feed.stat(None, Stat::LiveInputs)?, Some(1));
    drop(input);
    assert_eq!(feed.stat(None, Stat::LiveInputs)?, Some(0));
    Ok(())
}

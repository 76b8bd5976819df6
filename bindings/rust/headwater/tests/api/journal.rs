use std::path::Path;
use std::time::Duration;

use headwater::{Cursor, Feed, Journal, RunState};

use crate::*;

fn all(cursor: Cursor) -> Vec<String> {
    ids(cursor.map(Result::unwrap))
}

#[test]
fn looks_up_a_run_while_it_is_written_and_after() -> Outcome {
    let name = format!("journal-{}", std::process::id());
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let feed = Feed::new()?;
    feed.journal(&directory, &Options::new())?;
    let sql = format!(
        "{POINTS} SELECT sum(n) AS total
         FROM HOP(points, ts, INTERVAL '10 seconds', INTERVAL '20 seconds') GROUP BY window_start"
    );
    let mut pipeline = Pipeline::open_with(&sql, &Options::new(), Some(&feed))?;
    let source = pipeline.open_source("points", 0)?;
    pipeline.push_rows(source, &[point(1, 1), point(11, 2), point(21, 4)])?;
    feed.drain(Duration::MAX)?;

    let mut journal = Journal::open(&directory, &Options::new())?;
    assert_eq!(journal.runs()?[0].id, feed.run()?);
    let why = journal.why("result:2")?;
    let inputs: Vec<_> = why.inputs().map(|row| row.id().clone()).collect();
    assert_eq!(format!("{inputs:?}"), "[points:1, points:2]");
    let id = &inputs[1];
    assert_eq!(
        (id.stream().name(), id.partition(), id.number()),
        ("points", 0, 2)
    );
    assert_eq!(journal.live(&inputs)?, [false, true]);
    assert!(journal.impact("points:2")?.is_live);
    assert_eq!(journal.runs()?[0].state, RunState::Writing);
    assert_fails(journal.why("result:9"), ErrorKind::NotFound, "result:9");

    pipeline.finish()?;
    feed.drain(Duration::MAX)?;
    let run = journal.runs()?.remove(0);
    assert_eq!((run.state, run.result_count), (RunState::Ended, 4));
    let (first, last) = (run.first_time.unwrap(), run.last_time.unwrap());
    assert_eq!(all(journal.results(None, ..)?).len(), 4);
    assert_eq!(all(journal.results(Some("result"), first..last)?).len(), 3);
    assert_eq!(all(journal.results(None, at(30)..=last)?), ["result:4"]);

    let mut impact = journal.impact("points:2")?;
    drop(journal);
    assert_eq!(impact.input.to::<Point>()?, point(11, 2));
    assert_eq!(
        (impact.run, impact.is_live, impact.is_partial),
        (run.id, false, false)
    );
    assert!(impact.results.why().is_err());
    assert_eq!(impact.results.next().unwrap()?.get::<i64>("total")?, 3);
    assert_eq!(
        ids(impact.results.why()?.inputs()),
        ["points:1", "points:2"]
    );
    assert_eq!(all(impact.results), ["result:3"]);
    Ok(std::fs::remove_dir_all(directory)?)
}

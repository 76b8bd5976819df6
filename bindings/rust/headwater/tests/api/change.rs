use headwater::{Change, Event, Journal, Reader};

use crate::recorded::*;
use crate::*;

#[test]
fn a_changed_query_is_rebuilt_from_the_recording() -> Outcome {
    let (directory, old, new) = (Directory::new("change"), peaks(20, 100), peaks(10, 100));
    let (mut pipeline, source) = directory.start(&old, None)?;
    pipeline.push_rows(source, &readings(0..25))?;
    assert_eq!(column::<i64>(&mut pipeline, "peak"), [238]);
    let checkpoint = pipeline.save(b"second 25")?.unwrap();
    drop(pipeline);

    let mut change = Change::open(
        &checkpoint,
        &new,
        &twice().set("journal", directory.0.display()),
    )?;
    assert_eq!((change.refusal(), change.is_behind()), (None, false));
    assert_eq!(change.old_query().sql, old);
    assert_eq!(change.old_table("readings").as_deref(), Some("readings"));
    assert_eq!(change.old_table("other"), None);
    assert_eq!(change.positions(), b"second 25");
    assert!(
        change.report().contains("rebuilt from the recording"),
        "{}",
        change.report()
    );
    let checkpoint = change.apply(&change.positions())?;

    let (mut pipeline, _) = directory.start(&new, Some(&checkpoint))?;
    pipeline.finish()?;
    assert_eq!(column::<i64>(&mut pipeline, "peak"), [248]);
    drop(pipeline);

    let mut journal = Journal::open(&directory.0, &Options::new())?;
    let queries = journal.queries(None)?;
    assert_eq!(
        Vec::from_iter(queries.iter().map(|query| &query.sql)),
        [&old, &new]
    );
    assert_eq!(
        (&*queries[0].dialect, queries[0].since),
        ("headwater", None)
    );
    assert_eq!(journal.queries(Some("peaks:2"))?[0].sql, new);
    let mut changes = Vec::new();
    for event in Reader::open(directory.0.to_str().unwrap(), &Options::new())? {
        if let Event::Changed { sql, watermark, .. } = event? {
            changes.push((sql, watermark));
        }
    }
    assert!(queries[1].since.is_some());
    assert_eq!(changes, [(new, queries[1].since)]);
    Ok(())
}

#[test]
fn state_that_cannot_be_rebuilt_is_refused_unless_it_may_start_empty() -> Outcome {
    let mut pipeline = Pipeline::open_with(&peaks(20, 100), &twice(), None)?;
    let source = pipeline.open_source("readings", 0)?;
    pipeline.push_rows(source, &readings(0..5))?;
    let (checkpoint, new) = (pipeline.save(b"")?.unwrap(), peaks(10, 100));

    let mut change = Change::open(&checkpoint, &new, &twice())?;
    assert!(change.refusal().unwrap().contains("no recording"));
    assert_fails(
        change.apply(b""),
        ErrorKind::InvalidArgument,
        "no recording",
    );
    Change::open(&checkpoint, &new, &twice().set("start_empty", true))?.apply(b"")?;
    Ok(())
}

#[test]
fn a_run_that_went_on_must_catch_up_first() -> Outcome {
    let (directory, old) = (Directory::new("behind"), peaks(20, 100));
    let (mut pipeline, source) = directory.start(&old, None)?;
    let checkpoint = pipeline.save(b"")?.unwrap();
    pipeline.push_rows(source, &readings(0..25))?;
    drop(pipeline);

    let options = twice().set("journal", directory.0.display());
    let mut change = Change::open(&checkpoint, &peaks(10, 100), &options)?;
    assert!(change.is_behind());
    assert_fails(change.apply(b""), ErrorKind::OutOfOrder, "");

    let (mut pipeline, source) = directory.start(&old, Some(&checkpoint))?;
    assert!(pipeline.stats("readings")?.is_replaying);
    pipeline.push_rows(source, &readings(0..25))?;
    assert!(!pipeline.stats("readings")?.is_replaying);
    Ok(())
}

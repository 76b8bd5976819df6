use headwater::{Difference, Feed, Finding, FindingKind, Journal, Value};

use crate::recorded::*;
use crate::*;

#[test]
fn why_not_replays_with_the_functions_that_it_is_given() -> Outcome {
    let directory = Directory::new("why-not");
    let mut journal = directory.record()?;
    let without = journal.why_not("peaks", "meter = 3", &Options::new());
    assert_fails(without, ErrorKind::InvalidArgument, "twice");
    assert_fails(
        journal.why_not("peaks", "colour = 3", &twice()),
        ErrorKind::InvalidSql,
        "colour",
    );

    let absent = journal.why_not("peaks", "meter = 9", &twice())?.remove(0);
    assert_eq!((absent.kind, absent.condition), (FindingKind::Absent, None));
    let finding = journal
        .why_not("peaks", "meter = 3", &twice().set("rows", 1))?
        .remove(0);
    drop(journal);
    assert_eq!(
        (finding.kind, &*finding.view),
        (FindingKind::Dropped, "peaks")
    );
    assert_eq!(finding.condition.as_deref(), Some("max(twice(wh)) > 100"));
    assert_eq!((finding.count, finding.rows.len()), (2, 1));
    assert_eq!(finding.rows[0].inputs().len(), 20);
    assert!(finding.rows[0].to_string().contains("readings:"));
    assert!(finding.to_string().contains("> 100 was 6"), "{finding}");
    assert!(finding.to_json()?.starts_with(r#"{"finding":"dropped""#));
    Ok(())
}

#[test]
fn a_replay_needs_a_recording() -> Outcome {
    let (directory, feed) = (Directory::new("unrecorded"), Feed::new()?);
    feed.journal(&directory.0, &Options::new())?;
    let mut pipeline = Pipeline::open_with(&peaks(20, 100), &twice(), Some(&feed))?;
    let source = pipeline.open_source("readings", 0)?;
    pipeline.push_rows(source, &readings(0..20))?;
    pipeline.finish()?;
    drop((pipeline, feed));

    let mut journal = Journal::open(&directory.0, &Options::new())?;
    assert_fails(
        journal.why_not("peaks", "meter = 3", &twice()),
        ErrorKind::NotFound,
        "record",
    );
    assert_fails(
        journal.what_if(&peaks(20, 0), .., &twice()),
        ErrorKind::NotFound,
        "record",
    );
    assert!(journal.summary("peaks:1", &twice())?.notes()[0].contains("traits"));
    Ok(())
}

#[test]
fn a_pipeline_says_why_not_as_it_runs() -> Outcome {
    let kinds = |findings: Vec<Finding>| Vec::from_iter(findings.iter().map(|each| each.kind));
    let mut pipeline = Pipeline::open_with(&peaks(20, 100), &twice(), None)?;
    let source = pipeline.open_source("readings", 0)?;
    assert_fails(pipeline.why_not(), ErrorKind::OutOfOrder, "watch");
    pipeline.watch("peaks", "meter = 3", &Options::new())?;
    pipeline.push_rows(source, &readings(0..5))?;
    assert_eq!(kinds(pipeline.why_not()?), [FindingKind::Waiting]);
    pipeline.finish()?;
    assert_eq!(kinds(pipeline.why_not()?), [FindingKind::Dropped]);
    Ok(())
}

#[test]
fn a_summary_says_what_stands_out() -> Outcome {
    let directory = Directory::new("summary");
    let summary = directory.record()?.summary("peaks:1", &twice())?;
    assert_eq!(summary.notes(), [""; 0]);
    assert_eq!(summary.explanation().inputs().len(), 20);
    let deciding = summary.deciding().remove(0);
    assert_eq!(
        (&*deciding.view, &*deciding.aggregate),
        ("peaks", "max(twice(wh))")
    );
    assert_eq!(ids(deciding.inputs.into_iter()), ["readings:140"]);

    let table = summary.tables().remove(0);
    assert_eq!((table.table.name(), table.input_count), ("readings", 20));
    assert_eq!(
        (table.first_time, table.last_time),
        (Some(at(0)), Some(at(19)))
    );
    let wh = &table.columns[2];
    assert_eq!(
        (wh.null_count, wh.least, wh.greatest),
        (0, Value::BigInt(100), Value::BigInt(119))
    );
    assert_eq!(table.columns[3].commonest, [(Value::Text("4.2"), 20)]);

    let traits = summary.traits();
    let firmware = traits
        .iter()
        .find(|each| each.column == "firmware")
        .unwrap();
    assert_eq!(
        (firmware.value, firmware.share, firmware.share_elsewhere),
        (Value::Text("4.2"), 1.0, 0.0)
    );
    assert!(summary.to_string().contains("firmware"), "{summary}");
    assert!(summary.to_json()?.contains(r#""share_elsewhere""#));
    Ok(())
}

#[test]
fn a_comparison_outlives_its_journal_and_options() -> Outcome {
    let directory = Directory::new("what-if");
    let mut journal = directory.record()?;
    let added = journal.what_if(&peaks(20, 10), at(20).., &twice())?;
    let removed = journal.what_if(&peaks(20, 250), .., &twice())?;
    assert_fails(
        journal.what_if("SELEC", .., &twice()),
        ErrorKind::InvalidSql,
        "SELEC",
    );
    drop(journal);

    assert_eq!(removed.note(), None);
    let brief = |each: &Difference| {
        (
            each.is_added,
            each.explanation.result().get::<i64>("peak").unwrap(),
        )
    };
    let (added, removed): (Result<Vec<_>, _>, Result<Vec<_>, _>) =
        (added.collect(), removed.collect());
    let (added, removed) = (added?, removed?);
    assert_eq!(Vec::from_iter(added.iter().map(brief)), [(true, 12)]);
    assert_eq!(Vec::from_iter(removed.iter().map(brief)), [(false, 238)]);
    assert!(added[0].to_string().starts_with("added"));
    assert!(removed[0].to_json()?.starts_with(r#"{"change":"removed""#));
    Ok(())
}

#[test]
fn a_cursor_keeps_the_functions_of_its_condition() -> Outcome {
    let directory = Directory::new("impact-where");
    let mut journal = directory.record()?;
    let caused = journal.impact_where("readings", "twice(wh) = 250", &twice())?;
    assert_eq!(ids(caused.map(Result::unwrap)), ["peaks:2"]);
    assert_fails(
        journal.impact_where("nothing", "true", &twice()),
        ErrorKind::NotFound,
        "nothing",
    );
    Ok(())
}

#[test]
fn a_query_is_outlined_and_its_rows_are_sampled() -> Outcome {
    let directory = Directory::new("outline");
    let mut journal = directory.record()?;
    assert_eq!(journal.outline(None, &Options::new())?[1].sql, None);
    let peaks = journal.outline(Some("peaks:1"), &twice())?.remove(1);
    assert_eq!(peaks.reads[0].name(), "readings");
    assert_eq!(peaks.window, Some(std::time::Duration::from_secs(20)));
    let tested = &peaks.tested[0];
    assert_eq!((&*tested.column, tested.threshold), ("wh", None));

    let sample = journal.sample("readings", "wh", at(1)..at(2), &twice())?;
    assert_eq!((sample.total, sample.points[6]), (7, (at(1), 101.0)));
    journal.set_progress(|share| share < 0.9)?;
    let cancelled = journal.sample("readings", "wh", .., &twice());
    assert_fails(cancelled, ErrorKind::Cancelled, "cancelled");
    Ok(())
}

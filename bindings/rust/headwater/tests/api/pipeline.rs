use std::time::Duration;

use headwater::ErrorKind::{InvalidArgument, InvalidOption, InvalidSql, Limit, UnknownOption};
use headwater::{Batch, Column, Reason, StreamKind, Type};

use crate::*;

#[test]
fn an_explanation_outlives_its_pipeline_and_thread() -> Outcome {
    let (mut pipeline, source) = over_points(
        "CREATE VIEW tens AS SELECT sum(n) AS total, window_time
           FROM TUMBLE(points, ts, INTERVAL '10 seconds') GROUP BY window_time;
         SELECT sum(total) AS total
           FROM TUMBLE(tens, window_time, INTERVAL '1 minute') GROUP BY window_start",
        &Options::new(),
    );
    pipeline.push_rows(
        source,
        &[point(1, 1), point(2, 2), point(11, 4), point(60, 8)],
    )?;
    let why = std::thread::spawn(move || pipeline.explanations().next())
        .join()
        .unwrap()
        .unwrap()?;

    assert_eq!(
        format!("{:?}", why.result()),
        r#"result:1 {"total": BigInt(7)}"#
    );
    assert_eq!(why.result().time(), Some(at(60) - Duration::from_micros(1)));
    assert_eq!(ids(why.inputs()), ["points:1", "points:2", "points:3"]);
    assert_eq!(why.inputs().nth(2).unwrap().to::<Point>()?, point(11, 4));
    assert_eq!(ids(why.result().parents()), ids(why.steps()));
    let mut steps: Vec<_> = why.steps().map(|step| ids(step.parents())).collect();
    steps.sort();
    assert_eq!(steps, [&["points:1", "points:2"][..], &["points:3"]]);
    Ok(())
}

#[test]
fn an_iterator_that_stops_early_loses_no_result() -> Outcome {
    let (mut pipeline, source) = over_points("SELECT n FROM points", &Options::new());
    pipeline.push_rows(
        source,
        &[point(1, 1), point(2, 2), point(3, 3), point(4, 4)],
    )?;
    assert_eq!(pipeline.results().next().unwrap()?.get::<i64>("n")?, 1);
    std::mem::forget(pipeline.explanations());

    // Enough to move any buffer that the pulled results might share with later ones.
    pipeline.push_rows(source, &vec![point(5, 5); 10_000])?;
    assert_eq!(
        ids(pipeline.explanations().next().unwrap()?.inputs()),
        ["points:2"]
    );

    let mut rest = pipeline.pull()?.unwrap();
    assert_eq!(rest.view().name(), "result");
    assert_eq!(rest.batch().columns()[0].as_bigints()?, [3, 4]);
    assert_eq!(rest.batch().numbers(), Some(&[3, 4][..]));
    assert_eq!(ids(rest.rows()), ["result:3", "result:4"]);
    assert_eq!(ids(rest.why(1)?.inputs()), ["points:4"]);
    assert_fails(rest.why(2), InvalidArgument, "no row 2");
    assert_fails(rest.why(usize::MAX), InvalidArgument, "among 2");
    assert_eq!(pipeline.results().count(), 10_000);
    Ok(())
}

#[test]
fn a_result_that_cannot_be_explained_can_still_be_taken() -> Outcome {
    let options = Options::new().set("provenance", "off");
    let (mut pipeline, source) = over_points("SELECT n FROM points", &options);
    pipeline.push(source, &point(1, 7))?;
    let answers: Vec<_> = pipeline.explanations().collect();
    assert!(matches!(answers[..], [Err(_)]), "{answers:?}");
    assert_eq!(column::<i64>(&mut pipeline, "n"), [7]);
    Ok(())
}

#[test]
fn batches_take_numbers_and_partitions() -> Outcome {
    let (mut pipeline, first) = over_points(SUMS, &Options::new());
    let third = pipeline.open_source("points", 3)?;
    let batch = Batch::new([Column::timestamps(&[1, 2]), Column::bigints(&[5, 6])])?;
    assert_eq!(
        pipeline.push_batch(third, &batch.with_numbers(&[0, u64::MAX])?)?,
        2
    );
    pipeline.advance(third, at(10))?;
    assert_eq!(pipeline.stats("points")?.lagging_partition, Some(0));
    assert_eq!(
        pipeline.oldest_input("points")?.unwrap().0.to_string(),
        "points.3:0"
    );
    assert_eq!(pipeline.results().count(), 0);

    pipeline.idle(first)?;
    let why = pipeline.explanations().next().unwrap()?;
    assert_eq!(
        ids(why.inputs()),
        ["points.3:0", "points.3:18446744073709551615"]
    );
    let stats = pipeline.stats("points")?;
    assert_eq!((stats.rows_in, stats.watermark), (2, Some(at(10))));

    pipeline.close_source(first)?;
    pipeline.close_source(third)?;
    assert_eq!(pipeline.stats("points")?.watermark, Some(Timestamp::MAX));
    Ok(())
}

#[test]
fn rejected_rows_are_handed_back() -> Outcome {
    let (mut pipeline, source) = over_points("SELECT 1 / n AS x FROM points", &Options::new());
    pipeline.set_clock(at(100))?;
    pipeline.push_rows(source, &[point(9, 1), point(5, 1), point(9999, 1)])?;
    pipeline.push(source, &point(10, 0))?;
    pipeline.push_malformed(source, Some(77), "torn")?;

    let all = pipeline.rejections()?;
    let summary: Vec<_> = all
        .iter()
        .map(|each| (each.reason, each.inputs[0].number()))
        .collect();
    use Reason::*;
    assert_eq!(
        summary,
        [(Late, 2), (Future, 3), (Error, 4), (Malformed, 77)]
    );
    assert_eq!(
        (all[0].time, all[0].lateness),
        (Some(at(5)), Some(Duration::from_secs(4)))
    );
    assert_eq!(all[0].moved_by.as_ref().unwrap().to_string(), "points:1");
    assert_eq!((all[3].message.as_str(), all[3].lateness), ("torn", None));
    assert!(pipeline.rejections()?.is_empty());
    Ok(())
}

#[test]
fn at_the_memory_limit_the_rest_is_offered_after_a_pull() -> Outcome {
    let options = Options::new().set("memory_limit", "1MiB");
    let rows: Vec<_> = (0..100_000).map(|n| point(n, n)).collect();
    let (mut pipeline, source) = over_points("SELECT n FROM points", &options);
    let (mut taken, mut pushes, mut seen) = (0, 0, Vec::new());
    while taken < rows.len() {
        taken += pipeline.push_rows(source, &rows[taken..])?;
        pushes += 1;
        while let Some(results) = pipeline.pull()? {
            seen.extend_from_slice(results.batch().columns()[0].as_bigints()?);
        }
    }
    assert!(pushes > 1);
    assert!(seen.into_iter().eq(0..100_000));

    let (mut pipeline, source) = over_points(SUMS, &options);
    let error = pipeline
        .push_rows(source, &vec![point(1, 1); 200_000])
        .unwrap_err();
    assert_eq!(error.kind(), Limit);
    assert!(error.rows_taken() > 4096);
    assert_eq!(error.rows_taken() as u64, pipeline.stats("points")?.rows_in);
    Ok(())
}

#[test]
fn an_idle_source_lets_the_clock_close_a_window() -> Outcome {
    let table = POINTS.replace("'ts')", "'ts', idle_timeout = '1 second')");
    let mut pipeline = Pipeline::open(&format!("{table} {SUMS}"))?;
    pipeline.set_clock(at(1))?;
    let source = pipeline.open_source("points", 0)?;
    pipeline.push(source, &point(1, 3))?;
    assert!(pipeline.poll()?.is_some());
    for now in [2, 3, 30] {
        pipeline.set_clock(at(now))?;
        pipeline.poll()?;
    }
    assert_eq!(column::<i64>(&mut pipeline, "total"), [3]);
    Ok(())
}

#[test]
fn describes_its_query() -> Outcome {
    let (pipeline, _) = over_points(SUMS, &Options::new());
    let [table, result] = pipeline.streams() else {
        panic!("{pipeline:?}")
    };
    assert!(
        table
            .columns()
            .eq([("ts", Type::Timestamp), ("n", Type::BigInt)])
    );
    assert_eq!(
        (table.kind(), table.event_time()),
        (StreamKind::Table, Some(0))
    );
    assert_eq!(
        (result.kind(), result.event_time()),
        (StreamKind::Output, None)
    );
    assert_eq!(pipeline.table_option("points", "event_time")?, "ts");
    assert!(pipeline.plan().contains("points"));
    Ok(())
}

#[test]
fn mistakes_are_errors_that_name_their_cause() {
    let with = |name, value| {
        let sql = format!("{POINTS} {SUMS}");
        Pipeline::open_with(&sql, &Options::new().set(name, value), None)
    };
    assert_fails(Pipeline::open("SELECT FROM WHERE"), InvalidSql, "line 1");
    assert_fails(with("colour", "red"), UnknownOption, "colour");
    assert_fails(with("memory_limit", "lots"), InvalidOption, "lots");

    let (mut pipeline, _) = over_points(SUMS, &Options::new());
    let (_, foreign) = over_points(SUMS, &Options::new());
    assert_fails(
        pipeline.open_source("nowhere", 0),
        ErrorKind::NotFound,
        "nowhere",
    );
    assert_fails(
        pipeline.push(foreign, &point(1, 1)),
        InvalidArgument,
        "another pipeline",
    );
    assert!(!format!("{:?}", Options::new().set("secret_key", "hush")).contains("hush"));
}

#[test]
fn a_rejection_carries_its_row() -> Outcome {
    let (mut pipeline, source) = over_points(SUMS, &Options::new());
    pipeline.push_rows(source, &[point(30, 1), point(2, 7)])?;
    let late = pipeline.rejections()?.remove(0).row.unwrap();
    assert_eq!(late.to::<Point>()?, point(2, 7));
    Ok(())
}

#[test]
fn the_dialect_is_an_option() -> Outcome {
    let sql = "CREATE TABLE points (ts TIMESTAMP(3), n BIGINT, WATERMARK FOR ts AS ts);
               SELECT `n` / 2 AS half FROM points";
    let open = |dialect| Pipeline::open_with(sql, &Options::new().set("dialect", dialect), None);
    let mut pipeline = open("flink")?;
    let points = pipeline.open_source("points", 0)?;
    pipeline.push(points, &point(1, 8))?;
    assert_eq!(column::<i64>(&mut pipeline, "half"), [4]);
    assert_fails(
        open("oracle"),
        ErrorKind::InvalidArgument,
        "headwater or flink",
    );
    Ok(())
}

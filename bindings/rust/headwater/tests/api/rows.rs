use std::time::{Duration, SystemTime};

use headwater::ErrorKind::{InvalidArgument, NotFound};
use headwater::{Batch, Column, Type, Value};

use crate::*;

pub const EVERYTHING: &str = "
    CREATE TABLE t (ts TIMESTAMP, flag BOOLEAN, n BIGINT, x DOUBLE PRECISION, type TEXT, blob BYTEA)
      WITH (event_time = 'ts');
    SELECT * FROM t";

/// Its fields are not in the table's order.
#[derive(Clone, Debug, Default, PartialEq, ToRow, FromRow)]
pub struct Everything<'a> {
    pub r#type: Option<&'a str>,
    pub blob: Option<Vec<u8>>,
    #[headwater(rename = "ts")]
    pub when: Timestamp,
    pub flag: Option<bool>,
    pub n: Option<i32>,
    pub x: Option<f64>,
}

pub fn samples() -> [Everything<'static>; 4] {
    let full = Everything {
        r#type: Some("naïve\0text"),
        blob: Some(vec![0, 255]),
        when: at(-5),
        flag: Some(true),
        n: Some(i32::MIN),
        x: Some(-0.5),
    };
    let empty = Everything {
        r#type: Some(""),
        blob: Some(vec![]),
        flag: Some(false),
        ..Everything::default()
    };
    [
        full.clone(),
        Everything::default(),
        empty,
        Everything {
            when: at(1),
            ..full
        },
    ]
}

pub fn over_everything() -> (Pipeline, Source) {
    let mut pipeline = Pipeline::open(EVERYTHING).unwrap();
    let source = pipeline.open_source("t", 0).unwrap();
    (pipeline, source)
}

#[test]
fn every_type_comes_back_as_it_went_in() -> Outcome {
    for is_batched in [false, true] {
        let (mut pipeline, source) = over_everything();
        if is_batched {
            pipeline.push_rows(source, &samples())?;
        } else {
            samples()
                .iter()
                .try_for_each(|row| pipeline.push(source, row))?;
        }
        let first = pipeline.results().next().unwrap()?;
        assert_eq!(first.to::<Everything>()?, samples()[0]);
        for sample in &samples()[1..] {
            let why = pipeline.explanations().next().unwrap()?;
            assert_eq!(&why.result().to::<Everything>()?, sample);
            assert_eq!(&why.inputs().next().unwrap().to::<Everything>()?, sample);
        }
    }
    Ok(())
}

#[test]
fn a_skipped_batch_keeps_its_cells_in_step() -> Outcome {
    let nulls = [false, false, true];
    let batch = Batch::new([
        Column::timestamps(&[1, 2, 3]),
        Column::booleans(&[false, true, false]),
        Column::bigints(&[1, 2, 3]).with_nulls(&nulls)?,
        Column::doubles(&[0.5, 1.5, 2.5]),
        Column::texts("-aébc", &[1, 2, 5, 6])?.with_nulls(&nulls)?,
        Column::bytes(b"xyz", &[0, 1, 1, 3])?,
    ])?
    .with_numbers(&[7, 8, 9])?;
    let (mut pipeline, source) = over_everything();
    assert_eq!(pipeline.push_batch(source, &batch.skip(1))?, 2);
    assert_eq!(pipeline.push_batch(source, &batch.skip(usize::MAX))?, 0);

    let mut results = pipeline.pull()?.unwrap();
    assert_eq!(ids(results.why(0)?.inputs()), ["t:8"]);
    let back = results.batch();
    let [ts, flag, n, x, text, blob] = back.columns() else {
        panic!("{back:?}")
    };
    assert_eq!(ts.as_timestamps()?, [2, 3]);
    assert_eq!(flag.to_vec::<bool>()?, [true, false]);
    assert_eq!(n.to_vec::<Option<u8>>()?, [Some(2), None]);
    assert_eq!(x.as_doubles()?, [1.5, 2.5]);
    assert!(text.values().eq([Value::Text("éb"), Value::Null]));
    assert_eq!(blob.to_vec::<&[u8]>()?, [&b""[..], b"yz"]);
    assert_fails(n.as_bigints(), InvalidArgument, "NULL");
    assert_fails(flag.as_doubles(), InvalidArgument, "Boolean");
    Ok(())
}

#[test]
fn lengths_and_offsets_are_checked() -> Outcome {
    let (one, two) = (Column::bigints(&[1]), Column::bigints(&[1, 2]));
    assert_fails(
        Batch::new([two, one]),
        InvalidArgument,
        "1 cells were given for 2 rows",
    );
    assert_fails(two.with_nulls(&[true]), InvalidArgument, "1 nulls");
    assert_fails(
        Batch::new([two])?.with_numbers(&[1]),
        InvalidArgument,
        "1 numbers",
    );
    for offsets in [&[][..], &[0, 4], &[2, 1], &[9, 0], &[u32::MAX]] {
        assert_fails(Column::bytes(b"abc", offsets), InvalidArgument, "offsets");
    }
    assert_fails(
        Column::texts("é", &[0, 1, 2]),
        InvalidArgument,
        "inside a character",
    );

    let (mut pipeline, source) = over_points(SUMS, &Options::new());
    assert_fails(
        pipeline.push_batch(source, &Batch::new([one])?),
        InvalidArgument,
        "2 columns",
    );
    assert_fails(
        pipeline.push_batch(source, &Batch::new([one, one])?),
        InvalidArgument,
        "ts",
    );
    assert_fails(
        pipeline.push_values(source, &[Value::Null; 9]),
        InvalidArgument,
        "9 were given",
    );
    assert_fails(
        pipeline.push_values(source, &[Value::Unknown; 2]),
        InvalidArgument,
        "ts",
    );
    Ok(())
}

#[test]
fn structs_are_matched_by_name_each_time_they_change() -> Outcome {
    #[derive(ToRow)]
    struct Wider {
        unused: String,
        n: u8,
        ts: SystemTime,
    }
    #[derive(ToRow)]
    struct Narrower {
        ts: Timestamp,
    }
    let (mut pipeline, source) = over_points("SELECT n FROM points", &Options::new());
    pipeline.push(source, &point(1, 1))?;
    pipeline.push(
        source,
        &Wider {
            unused: "x".into(),
            n: 2,
            ts: at(2).into(),
        },
    )?;
    let narrower = pipeline.push(source, &Narrower { ts: at(3) });
    assert_fails(narrower, InvalidArgument, "no field for column n of points");
    pipeline.push(source, &point(3, 300))?;

    let rows = pipeline.results().collect::<Result<Vec<_>, _>>()?;
    assert_eq!(
        (rows[0].get("n").ok(), rows[1].get("n").ok()),
        (Some(1u8), Some(2u8))
    );
    assert_fails(
        rows[2].get::<u8>("n"),
        InvalidArgument,
        "n of result:3: BigInt(300)",
    );
    assert_fails(
        rows[2].get::<&str>("n"),
        InvalidArgument,
        "cannot be read as &str",
    );
    assert_fails(rows[2].to::<Point>(), NotFound, "result has no column ts");
    Ok(())
}

#[test]
fn a_row_that_belies_its_types_is_refused() {
    struct Liar;
    impl ToRow for Liar {
        const COLUMNS: &'static [(&'static str, Type)] = Point::COLUMNS;
        fn value(&self, _: usize) -> Value<'_> {
            Value::Boolean(true)
        }
    }
    let (mut pipeline, source) = over_points(SUMS, &Options::new());
    assert_fails(pipeline.push(source, &Liar), InvalidArgument, "ts");
    assert_fails(pipeline.push_rows(source, &[Liar]), InvalidArgument, "ts");
}

#[test]
fn times_round_down_and_saturate() {
    let just_before = Timestamp::from(SystemTime::UNIX_EPOCH - Duration::from_nanos(1));
    assert_eq!((just_before.as_micros(), just_before.as_secs()), (-1, -1));
    assert_eq!(Timestamp::from(SystemTime::from(at(-7))), at(-7));
    assert_eq!(at(1) + Duration::MAX, Timestamp::MAX);
    assert_eq!(at(i64::MAX), Timestamp::MAX);
}

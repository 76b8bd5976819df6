use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, to_ffi};
use arrow_array::types::*;
use arrow_array::*;
use headwater::ErrorKind::InvalidArgument;
use headwater::Reason;

use crate::rows::{Everything, over_everything, samples};
use crate::*;

fn seconds(count: usize) -> ArrayRef {
    Arc::new(TimestampSecondArray::from_iter_values(0..count as i64))
}

/// Pushes all but the first of `cells` to a column of that type. Returns the results and rejections.
fn push(sql_type: &str, cells: impl Array + 'static) -> headwater::Result<String> {
    let table = format!("CREATE TABLE t (ts TIMESTAMP, x {sql_type}) WITH (event_time = 'ts')");
    let mut pipeline = Pipeline::open(&format!("{table}; SELECT x FROM t"))?;
    let source = pipeline.open_source("t", 0)?;
    let count = cells.len();
    let batch = RecordBatch::try_from_iter([("x", Arc::new(cells) as _), ("ts", seconds(count))]);
    assert_eq!(
        pipeline.push_arrow(source, &batch.unwrap().slice(1, count - 1))?,
        count - 1
    );

    let cell = |row: Row| format!("{:?}", row.values().next().unwrap());
    let mut lines = pipeline
        .results()
        .map(|row| row.map(cell))
        .collect::<Result<Vec<_>, _>>()?;
    let rejections = pipeline.rejections()?.into_iter();
    lines.extend(rejections.map(|each| format!("{:?} {}", each.reason, each.inputs[0])));
    Ok(lines.join(" "))
}

#[test]
fn every_type_goes_out_and_in_again() -> Outcome {
    let (mut first, source) = over_everything();
    first.push_rows(source, &samples())?;
    first.results().next();
    let batch = first.pull()?.unwrap().to_arrow()?;
    drop(first);
    batch
        .columns()
        .iter()
        .try_for_each(|column| column.to_data().validate_full())?;
    let times = batch["ts"].as_primitive::<TimestampMicrosecondType>();
    assert_eq!(
        (times.timezone(), &times.values()[..]),
        (Some("UTC"), &[0, 0, 1_000_000][..])
    );
    assert!(
        batch["flag"]
            .as_boolean()
            .iter()
            .eq([None, Some(false), Some(true)])
    );
    assert!(
        batch["type"]
            .as_string::<i32>()
            .iter()
            .eq([None, Some(""), Some("naïve\0text")])
    );

    let (mut second, source) = over_everything();
    assert_eq!(second.push_arrow(source, &batch.slice(0, 0))?, 0);
    second.push_arrow(source, &batch)?;
    let rows = second.results().collect::<Result<Vec<_>, _>>()?;
    let back = rows
        .iter()
        .map(Row::to)
        .collect::<Result<Vec<Everything>, _>>()?;
    assert_eq!(back, samples()[1..]);
    Ok(())
}

#[test]
fn narrower_numbers_are_widened() -> Outcome {
    macro_rules! check {
        ($($array:ident $native:ident),*) => {$(
            let cells = $array::from(vec![Some(1), Some($native::MIN), None, Some($native::MAX)]);
            let expected = format!("BigInt({}) Null BigInt({})", $native::MIN, $native::MAX);
            assert_eq!(push("BIGINT", cells)?, expected);
        )*};
    }
    check!(Int8Array i8, Int16Array i16, Int32Array i32, Int64Array i64);
    check!(UInt8Array u8, UInt16Array u16, UInt32Array u32);
    let large = UInt64Array::from(vec![0, u64::MAX, 7, 1 << 63]);
    assert_eq!(
        push("BIGINT", large)?,
        "BigInt(7) Malformed t:1 Malformed t:3"
    );

    assert_eq!(
        push("DOUBLE", Float32Array::from(vec![0.0, -1.5]))?,
        "Double(-1.5)"
    );
    assert_eq!(push("DOUBLE", Int32Array::from(vec![0, 3]))?, "Double(3.0)");
    type Half = <Float16Type as ArrowPrimitiveType>::Native;
    let halves = [0, 0xbe00, 0x0001, 0x7bff, 0xfc00, 0x7e00].map(Half::from_bits);
    let expected: Vec<_> = halves
        .iter()
        .map(|half| format!("Double({:?})", half.to_f64()))
        .collect();
    assert_eq!(
        push("DOUBLE", Float16Array::from(halves.to_vec()))?,
        expected[1..].join(" ")
    );
    Ok(())
}

#[test]
fn times_of_any_unit_become_microseconds() -> Outcome {
    let time = |micros: i64| format!("Timestamp(Timestamp({micros}))");
    let nanos = TimestampNanosecondArray::from(vec![0, -1, 1999]).with_timezone("+02:00");
    assert_eq!(
        push("TIMESTAMP", nanos)?,
        format!("{} {}", time(-1), time(1))
    );
    assert_eq!(
        push("TIMESTAMP", TimestampMillisecondArray::from(vec![0, -2]))?,
        time(-2000)
    );
    let seconds = TimestampSecondArray::from(vec![0, 1 << 58, 1]);
    assert_eq!(
        push("TIMESTAMP", seconds)?,
        format!("{} Malformed t:1", time(1_000_000))
    );
    Ok(())
}

#[test]
fn strings_of_every_layout_are_read() -> Outcome {
    let cells = vec![
        Some("x"),
        Some("twelve bytes"),
        None,
        Some(""),
        Some("thirteen byte"),
    ];
    let expected = r#"Text("twelve bytes") Null Text("") Text("thirteen byte")"#;
    assert_eq!(push("TEXT", StringArray::from(cells.clone()))?, expected);
    assert_eq!(
        push("TEXT", LargeStringArray::from(cells.clone()))?,
        expected
    );
    assert_eq!(push("TEXT", StringViewArray::from(cells))?, expected);
    assert_eq!(push("TEXT", NullArray::new(3))?, "Null Null");

    let huge = vec![0; (16 << 20) + 1];
    let cells = vec![&b""[..], &huge, b"\xff"];
    assert_eq!(
        push("BYTEA", LargeBinaryArray::from(cells.clone()))?,
        "Bytes([255]) Malformed t:1"
    );
    assert_eq!(
        push("BYTEA", BinaryViewArray::from(cells))?,
        "Bytes([255]) Malformed t:1"
    );
    Ok(())
}

#[test]
fn what_does_not_fit_is_refused_by_name() -> Outcome {
    let floats = Float64Array::from(vec![1.0, 2.0]);
    assert_fails(
        push("BIGINT", floats),
        InvalidArgument,
        "x is BIGINT, which cannot be read from",
    );
    assert_fails(
        push("TIMESTAMP", Date32Array::from(vec![1, 2])),
        InvalidArgument,
        "'tdD'",
    );
    let dictionary = DictionaryArray::<Int32Type>::from_iter(["a", "b"]);
    assert_fails(
        push("BIGINT", dictionary),
        InvalidArgument,
        "dictionary-encoded",
    );

    let (mut pipeline, source) = over_points(SUMS, &Options::new());
    let missing = RecordBatch::try_from_iter([("ts", seconds(1))])?;
    assert_fails(
        pipeline.push_arrow(source, &missing),
        InvalidArgument,
        "no child named n",
    );
    let twice = RecordBatch::try_from_iter([("ts", seconds(1)), ("ts", seconds(1))])?;
    assert_fails(
        pipeline.push_arrow(source, &twice),
        InvalidArgument,
        "several children named ts",
    );
    assert_eq!(pipeline.stats("points")?.rows_in, 0);
    Ok(())
}

#[test]
fn a_long_batch_is_taken_in_parts_at_the_memory_limit() -> Outcome {
    let cell = |n: u64| (n % 7 != 0).then_some(if n % 5000 == 1 { u64::MAX } else { n });
    let cells = UInt64Array::from_iter((0..60_000).map(cell));
    let batch = RecordBatch::try_from_iter([("ts", seconds(60_000)), ("n", Arc::new(cells) as _)])?;
    let options = Options::new().set("memory_limit", "1MiB");
    let (mut pipeline, source) = over_points("SELECT n FROM points", &options);
    let (mut taken, mut pushes, mut seen) = (0, 0, Vec::new());
    while taken < batch.num_rows() {
        taken += pipeline.push_arrow(source, &batch.slice(taken, batch.num_rows() - taken))?;
        pushes += 1;
        seen.extend(column::<Option<u64>>(&mut pipeline, "n"));
        for rejection in pipeline.rejections()? {
            assert_eq!(
                (rejection.reason, rejection.inputs[0].number() % 5000),
                (Reason::Malformed, 2)
            );
        }
    }
    assert!(pushes > 1);
    assert!(
        seen.into_iter()
            .eq((0..60_000).map(cell).filter(|&cell| cell != Some(u64::MAX)))
    );
    Ok(())
}

/// A record batch has no offset or NULL rows of its own, but a C program's struct array may.
#[test]
fn the_c_call_minds_the_struct_itself() -> Outcome {
    use headwater_sys::*;
    use std::ptr::{null, null_mut};

    let cells = Int8Array::from(vec![Some(1), Some(2), None, Some(4)]);
    let nulls = cells.nulls().cloned();
    let batch = RecordBatch::try_from_iter([("ts", seconds(4)), ("n", Arc::new(cells) as _)])?;
    let whole = StructArray::from(batch).into_data().into_builder();
    let data = whole
        .offset(1)
        .len(3)
        .nulls(nulls.map(|nulls| nulls.slice(1, 3)))
        .build()?;
    let (array, schema) = to_ffi(&data)?;
    let (plain_array, plain_schema) = to_ffi(&seconds(1).to_data())?;

    let sql = format!("{POINTS} SELECT n FROM points");
    let text = |text: &str| headwater_text {
        data: text.as_ptr().cast(),
        size: text.len(),
    };
    // SAFETY: each call is made as the header describes.
    unsafe {
        let (mut pipeline, mut source, mut results, mut rejected) = (null_mut(), 0, null(), 0);
        assert!(headwater_pipeline_open(text(&sql), null(), null_mut(), &mut pipeline).is_null());
        assert!(headwater_pipeline_open_source(pipeline, text("points"), 0, &mut source).is_null());
        let push = |schema: *const FFI_ArrowSchema, array: *const FFI_ArrowArray| {
            let error = headwater_pipeline_push_arrow(
                pipeline,
                source,
                schema.cast(),
                array.cast(),
                null_mut(),
            );
            let code = headwater_error_code(error);
            headwater_error_free(error);
            code
        };
        assert_eq!(
            push(&plain_schema, &plain_array),
            HEADWATER_INVALID_ARGUMENT
        );
        assert_eq!(push(&schema, &plain_array), HEADWATER_INVALID_ARGUMENT);
        assert_eq!(
            push(&schema, &FFI_ArrowArray::empty()),
            HEADWATER_INVALID_ARGUMENT
        );
        assert_eq!(push(null(), null()), HEADWATER_INVALID_ARGUMENT);
        assert_eq!(push(&schema, &array), 0);

        let mut seen = Vec::new();
        while headwater_pipeline_pull(pipeline, &mut results).is_null() && !results.is_null() {
            let batch = (*results).batch;
            let cells = (*batch.columns).values.cast::<i64>();
            seen.extend_from_slice(std::slice::from_raw_parts(cells, batch.row_count));
        }
        headwater_pipeline_stat(
            pipeline,
            text("points"),
            HEADWATER_ROWS_REJECTED,
            &mut rejected,
        );
        headwater_pipeline_free(pipeline);
        assert_eq!((seen, rejected), (vec![2, 4], 1));
    }
    Ok(())
}

//! `DECIMAL` cells, from pushing them to reading them back.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, Decimal128Array, RecordBatch, TimestampMicrosecondArray};
use headwater::{Batch, Column, Event, Feed, Reader, Reason, Tracker, Type, Value};

use crate::*;

const SALES: &str = "CREATE TABLE sales (ts TIMESTAMP, price DECIMAL(6, 2)) \
                     WITH (event_time = 'ts'); SELECT price FROM sales";

#[derive(Clone, Debug, PartialEq, ToRow, FromRow)]
struct Sale {
    #[headwater(event_time)]
    ts: Timestamp,
    #[headwater(decimal(6, 2))]
    price: Option<String>,
}

fn sale(price: &str) -> Sale {
    Sale {
        ts: at(1),
        price: Some(price.into()),
    }
}

fn over_sales(feed: Option<&Feed>) -> (Pipeline, Source) {
    let mut pipeline = Pipeline::open_with(SALES, &Options::new(), feed).unwrap();
    let source = pipeline.open_source("sales", 0).unwrap();
    (pipeline, source)
}

#[test]
fn every_push_rounds_to_the_scale() -> Outcome {
    #[derive(ToRow)]
    struct Numbered<'a> {
        ts: Timestamp,
        #[headwater(decimal(6, 2))]
        price: &'a str,
        #[headwater(number)]
        offset: u64,
    }
    let (mut pipeline, sales) = over_sales(None);
    pipeline.push(sales, &sale("-12.5"))?;
    pipeline.push(
        sales,
        &Numbered {
            ts: at(1),
            price: "2",
            offset: 40,
        },
    )?;
    pipeline.push_values(sales, &[Value::Timestamp(at(1)), Value::Decimal("3.006")])?;
    pipeline.push_rows(
        sales,
        &[
            Sale {
                ts: at(1),
                price: None,
            },
            sale("4"),
        ],
    )?;
    let batch = Batch::new([
        Column::timestamps(&[1_000_000; 3]),
        Column::decimals("95.56", &[0, 1, 4, 5])?,
    ])?;
    pipeline.push_batch(sales, &batch.skip(1))?;

    let prices = column::<Option<String>>(&mut pipeline, "price");
    let prices = Vec::from_iter(
        prices
            .iter()
            .map(|price| price.as_deref().unwrap_or("NULL")),
    );
    assert_eq!(
        prices,
        ["-12.50", "2.00", "3.01", "NULL", "4.00", "5.50", "6.00"]
    );
    Ok(())
}

#[test]
fn what_does_not_fit_is_rejected_with_its_cells() -> Outcome {
    let (mut pipeline, sales) = over_sales(None);
    pipeline.push_rows(sales, &[sale("10000"), sale("cheap"), sale("1")])?;
    let rejections = pipeline.rejections()?;
    assert_eq!(rejections.len(), 2);
    for (rejection, price) in rejections.iter().zip(["10000", "cheap"]) {
        assert_eq!(rejection.reason, Reason::Malformed);
        assert_eq!(rejection.row.as_ref().unwrap().to::<Sale>()?, sale(price));
    }
    assert_eq!(column::<String>(&mut pipeline, "price"), ["1.00"]);
    Ok(())
}

#[test]
fn a_feed_keeps_the_digits_and_they_are_printed() -> Outcome {
    let feed = Feed::new()?;
    let reader = Reader::attach(&feed, &Options::new())?;
    let (mut pipeline, sales) = over_sales(Some(&feed));
    pipeline.push(sales, &sale("-12.5"))?;
    pipeline.finish()?;
    let why = reader.into_iter().find_map(|event| match event.unwrap() {
        Event::Result(why) => Some(why),
        _ => None,
    });
    let why = why.expect("there is a result");

    let input = why.inputs().next().unwrap();
    let table = input.id().stream();
    assert_eq!(table.columns().last(), Some(("price", Type::Decimal)));
    assert_eq!(
        (table.digits("price"), table.digits("ts")),
        (Some((6, 2)), None)
    );
    assert_eq!(input.get::<Value>("price")?, Value::Decimal("-12.50"));
    assert_fails(
        input.get::<f64>("price"),
        ErrorKind::InvalidArgument,
        "-12.50",
    );
    assert!(why.to_string().contains("-12.50"));
    assert!(why.to_json()?.contains(r#""price":-12.50"#));
    assert_eq!(serde_json::to_value(&why)?["row"]["price"], "-12.50");
    Ok(())
}

#[test]
fn a_tracker_takes_just_the_scale() -> Outcome {
    let tracker = Tracker::open()?;
    let (sales, totals) = (tracker.table("sales", 0)?, tracker.output("totals")?);
    assert_fails(
        sales.input(sale("1.5")),
        ErrorKind::InvalidArgument,
        "price",
    );
    let first = sales.input(sale("1.50"))?;
    let rest = sales.input_batch(vec![sale("-0.25")])?;
    let total = sale("1.25");
    let (_, emitted) = totals.emit(at(1), &total, &[first.handle(), rest[0].handle()])?;

    let why = tracker.why(emitted.handle())?;
    assert_eq!(why.result().id().stream().digits("price"), Some((6, 2)));
    assert_eq!(why.result().to::<Sale>()?, total);
    let inputs = Vec::from_iter(why.inputs().map(|row| row.to::<Sale>().unwrap()));
    assert_eq!(inputs, [sale("1.50"), sale("-0.25")]);
    Ok(())
}

#[test]
fn arrow_has_decimal128() -> Outcome {
    let cells = |units: [Option<i128>; 2], scale| {
        Decimal128Array::from_iter(units).with_precision_and_scale(6, scale)
    };
    let batch = RecordBatch::try_from_iter([
        (
            "ts",
            Arc::new(TimestampMicrosecondArray::from(vec![1, 2])) as ArrayRef,
        ),
        ("price", Arc::new(cells([Some(-12_506), None], 3)?)),
    ])?;
    let (mut pipeline, sales) = over_sales(None);
    assert_eq!(pipeline.push_arrow(sales, &batch)?, 2);
    let results = pipeline.pull()?.unwrap().to_arrow()?;
    assert_eq!(
        results.column(0).to_data(),
        cells([Some(-1251), None], 2)?.to_data()
    );
    Ok(())
}

#[test]
fn a_function_cannot_declare_one() {
    let options = Options::new().scalar("f", &[Type::Decimal], |rows| Ok(vec![true; rows.len()]));
    assert_fails(
        Pipeline::open_with(SALES, &options, None),
        ErrorKind::InvalidArgument,
        "",
    );
}

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use headwater::{Batch, Reason, Type};

use crate::*;

type Answer<T> = Result<T, Box<dyn std::error::Error>>;

/// Runs `f` over 1, 2, 3 and 4. Returns the results, and the message for each rejected number.
fn run(f: fn(&Batch) -> Answer<Vec<i64>>) -> (Vec<i64>, Vec<(u64, String)>) {
    let options = Options::new().scalar("f", &[Type::BigInt], f);
    let (mut pipeline, source) = over_points("SELECT f(n) AS x FROM points", &options);
    pipeline
        .push_rows(source, &[point(1, 1), point(2, 2), point(3, 3)])
        .unwrap();
    pipeline.push(source, &point(4, 4)).unwrap();
    let rejections = pipeline.rejections().unwrap().into_iter().map(|rejection| {
        assert_eq!(rejection.reason, Reason::Error);
        (rejection.inputs[0].number(), rejection.message)
    });
    (column(&mut pipeline, "x"), rejections.collect())
}

fn unless_two(arguments: &Batch, fail: fn() -> Answer<()>) -> Answer<Vec<i64>> {
    let numbers = arguments.columns()[0].as_bigints()?;
    if numbers.contains(&2) {
        fail()?;
    }
    Ok(numbers.to_vec())
}

#[track_caller]
fn assert_only_two_fails(f: fn(&Batch) -> Answer<Vec<i64>>, words: &str) {
    let (results, rejected) = run(f);
    assert_eq!(results, [1, 3, 4]);
    assert!(
        matches!(&rejected[..], [(2, message)] if message.contains(words)),
        "{rejected:?}"
    );
}

#[test]
fn a_scalar_is_called_on_columns_and_lives_as_long_as_its_pipeline() -> Outcome {
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = calls.clone();
    let options = Options::new().scalar("label", &[Type::Text, Type::BigInt], move |arguments| {
        counter.fetch_add(1, Relaxed);
        let words = arguments.columns()[0].to_vec::<&str>()?;
        let numbers = arguments.columns()[1].as_bigints()?;
        let label = |(word, &n)| (n != 1).then(|| format!("{word}{n}"));
        Ok(words.iter().zip(numbers).map(label).collect())
    });
    let (mut pipeline, source) = over_points("SELECT label('#', n) AS x FROM points", &options);
    drop(options);
    pipeline.push_rows(source, &(0..100).map(|n| point(n, n)).collect::<Vec<_>>())?;
    let labels = column::<Option<String>>(&mut pipeline, "x");
    assert_eq!(labels[..3], [Some("#0".into()), None, Some("#2".into())]);
    assert_eq!((calls.load(Relaxed), Arc::strong_count(&calls)), (1, 2));
    drop(pipeline);
    assert_eq!(Arc::strong_count(&calls), 1);
    Ok(())
}

#[test]
fn an_aggregate_gets_its_group_and_may_fail_on_one() -> Outcome {
    let options = Options::new().aggregate("median", &[Type::BigInt], |group| {
        let mut numbers = group.columns()[0].to_vec::<u8>()?;
        numbers.sort_unstable();
        Ok(numbers[numbers.len() / 2])
    });
    let (mut pipeline, source) = over_points(&SUMS.replace("sum", "median"), &options);
    let rows = [
        point(1, 9),
        point(2, 1),
        point(3, 5),
        point(11, -1),
        point(12, 1),
        point(21, 4),
    ];
    pipeline.push_rows(source, &rows)?;
    pipeline.finish()?;
    assert_eq!(column::<i64>(&mut pipeline, "total"), [5, 4]);
    assert_eq!(
        format!("{:?}", pipeline.rejections()?[0].inputs),
        "[points:4, points:5]"
    );
    Ok(())
}

#[test]
fn an_error_or_a_panic_rejects_only_its_rows() {
    assert_only_two_fails(
        |rows| unless_two(rows, || Err("no twos".into())),
        "f: no twos",
    );
    assert_only_two_fails(
        |rows| unless_two(rows, || panic!("boom")),
        "it panicked: boom",
    );
}

#[test]
fn a_panic_while_cleaning_up_is_contained_too() {
    #[derive(Debug)]
    struct Bomb;
    impl Drop for Bomb {
        fn drop(&mut self) {
            std::panic::panic_any(Bomb);
        }
    }
    #[derive(Debug)]
    struct Unspeakable;
    impl std::fmt::Display for Unspeakable {
        fn fmt(&self, _: &mut std::fmt::Formatter) -> std::fmt::Result {
            panic!("no words")
        }
    }
    impl std::error::Error for Unspeakable {}

    assert_only_two_fails(
        |rows| unless_two(rows, || std::panic::panic_any(Bomb)),
        "it panicked",
    );
    assert_only_two_fails(
        |rows| unless_two(rows, || Err(Unspeakable.into())),
        "no words",
    );
}

#[test]
fn an_answer_of_the_wrong_length_is_a_failure() {
    let (results, rejected) = run(|_| Ok(vec![]));
    assert_eq!((results.len(), rejected.len()), (0, 4));
    assert!(rejected[0].1.contains("0 rows"), "{rejected:?}");
}

#[test]
fn a_function_may_run_another_pipeline() -> Outcome {
    let inner = Mutex::new(over_points(
        "SELECT n * 2 AS x FROM points",
        &Options::new(),
    ));
    let options = Options::new().scalar("twice", &[Type::Timestamp, Type::BigInt], move |rows| {
        let (pipeline, source) = &mut *inner.lock().unwrap();
        pipeline.push_batch(*source, rows)?;
        Ok(column::<i64>(pipeline, "x"))
    });
    let (mut pipeline, source) = over_points("SELECT twice(ts, n) AS x FROM points", &options);
    pipeline.push_rows(source, &[point(1, 1), point(2, 2)])?;
    assert_eq!(column::<i64>(&mut pipeline, "x"), [2, 4]);
    Ok(())
}

use std::path::Path;
use std::thread;
use std::time::Duration;

use headwater::{Event, Feed, KeyPair, Reader};

use crate::*;

const EXPECTED: [&str; 9] = [
    "input points:1",
    "input points:2",
    "result:1 of points:1 points:2",
    "expired points:1",
    "expired points:2",
    "input points:4",
    "result:2 of points:4",
    "expired points:4",
    "end",
];

fn produce(feed: &Feed) -> headwater::Result<()> {
    let mut pipeline =
        Pipeline::open_with(&format!("{POINTS} {SUMS}"), &Options::new(), Some(feed))?;
    let source = pipeline.open_source("points", 0)?;
    pipeline.push_rows(
        source,
        &[point(1, 1), point(2, 2), point(0, 0), point(11, 4)],
    )?;
    pipeline.finish()
}

/// The events that make up the graph, a line for each row.
pub fn graph(events: impl IntoIterator<Item = headwater::Result<Event>>) -> Vec<String> {
    let each = |verb, rows| ids(rows).iter().map(|id| format!("{verb} {id}")).collect();
    let lines = events.into_iter().flat_map(|event| match event.unwrap() {
        Event::Inputs(rows) => each("input", rows),
        Event::Expired(rows) => each("expired", rows),
        Event::Result(why) => vec![format!(
            "{} of {}",
            why.result().id(),
            ids(why.inputs()).join(" ")
        )],
        Event::Gap { .. } => vec!["gap".into()],
        Event::End => vec!["end".into()],
        _ => vec![],
    });
    lines.collect()
}

#[test]
fn events_outlive_their_reader() -> Outcome {
    let feed = Feed::new()?;
    let mut reader = Reader::attach(&feed, &Options::new())?;
    assert!(reader.next_timeout(Duration::from_millis(1))?.is_none());
    assert!(reader.descriptor()? > 2);
    produce(&feed)?;
    let events = reader.by_ref().collect::<Result<Vec<_>, _>>()?;
    assert_eq!(reader.run().unwrap().len(), 32);
    drop((reader, feed));

    let has = |is_it: fn(&Event) -> bool| events.iter().any(is_it);
    assert!(has(
        |event| matches!(event, Event::Stream(stream) if stream.name() == "points")
    ));
    assert!(has(
        |event| matches!(event, Event::Watermark(time) if *time == at(11))
    ));
    assert!(has(|event| {
        matches!(
            event,
            Event::Rejected {
                reason: headwater::Reason::Late,
                count: 1,
                ..
            }
        )
    }));
    assert_eq!(graph(events.into_iter().map(Ok)), EXPECTED);
    Ok(())
}

#[test]
fn a_subscriber_with_keys_gets_the_feed() -> Outcome {
    let (server, client) = (KeyPair::generate()?, KeyPair::generate()?);
    assert!(!format!("{server:?}").contains(&server.secret));
    let feed = Feed::new()?;
    let keys = Options::new()
        .set("secret_key", &server.secret)
        .set("allowed_keys", &client.public);
    let endpoint = feed.serve("tcp://127.0.0.1:*", &keys)?;
    assert!(!feed.wait_for_subscribers(1, Duration::ZERO)?);

    let keys = Options::new()
        .set("secret_key", &client.secret)
        .set("server_key", &server.public);
    let reader = Reader::open(endpoint, &keys)?;
    let subscriber = thread::spawn(|| graph(reader));
    assert!(feed.wait_for_subscribers(1, Duration::MAX)?);
    produce(&feed)?;
    assert_eq!(subscriber.join().unwrap(), EXPECTED);
    Ok(())
}

#[test]
fn a_journal_is_read_and_replayed() -> Outcome {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join(std::process::id().to_string());
    let feed = Feed::new()?;
    assert_eq!(feed.journal(&directory, &Options::new())?, None);
    produce(&feed)?;
    assert!(feed.drain(Duration::MAX)?);
    drop(feed);
    assert_eq!(graph(Reader::open(&directory, &Options::new())?), EXPECTED);

    let replay = Feed::new()?;
    replay.replay(&directory, &Options::new())?;
    let endpoint = replay.serve("tcp://127.0.0.1:*", &Options::new())?;
    assert_eq!(graph(Reader::open(endpoint, &Options::new())?), EXPECTED);
    Ok(std::fs::remove_dir_all(directory)?)
}

#[test]
fn frames_cross_a_bus_that_repeats_them() -> Outcome {
    let feed = Feed::new()?;
    let (mut near, mut far) = (
        Reader::attach(&feed, &Options::new())?,
        Reader::new(&Options::new())?,
    );
    produce(&feed)?;
    let mut has_ended = false;
    while let Some(frame) = near.next_frame(Duration::ZERO)? {
        far.put_frame(frame.bytes)?;
        far.put_frame(frame.bytes)?;
        has_ended = frame.is_end;
    }
    assert!(has_ended);
    assert_fails(far.put_frame(b"no frame"), ErrorKind::Corrupt, "");
    assert_eq!(graph(far), EXPECTED);
    assert_eq!(Reader::new(&Options::new())?.count(), 0);
    Ok(())
}

#[test]
fn waits_are_cancelled_from_another_thread() -> Outcome {
    let feed = Feed::new()?;
    feed.serve("tcp://127.0.0.1:*", &Options::new())?;
    assert!(
        !feed
            .publish("tcp://127.0.0.1:*", &Options::new())?
            .ends_with('*')
    );
    let reader = Reader::attach(&feed, &Options::new())?;
    let canceller = reader.canceller();
    thread::scope(|scope| {
        let reading = scope.spawn(|| reader.map(|event| event.err().map(|e| e.kind())).last());
        let waiting = scope.spawn(|| feed.wait_for_subscribers(1, Duration::MAX));
        canceller.cancel();
        feed.cancel();
        assert_eq!(reading.join().unwrap(), Some(Some(ErrorKind::Cancelled)));
        assert_fails(waiting.join().unwrap(), ErrorKind::Cancelled, "");
    });
    canceller.cancel(); // its reader is gone
    Ok(())
}

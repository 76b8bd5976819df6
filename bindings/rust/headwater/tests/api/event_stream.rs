use std::pin::Pin;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use futures_core::Stream;
use headwater::{Event, Feed, Reader};

use crate::*;

struct Signal(Sender<()>);

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        self.0.send(()).ok();
    }
}

#[test]
fn a_stream_wakes_its_task_for_each_event() -> Outcome {
    let feed = Feed::new()?;
    let mut events = Reader::attach(&feed, &Options::new())?.into_stream()?;
    let (sender, woken) = channel();
    let waker = Waker::from(Arc::new(Signal(sender)));
    let mut poll = || Pin::new(&mut events).poll_next(&mut Context::from_waker(&waker));
    assert!(poll().is_pending());

    let sql = format!("{POINTS} SELECT n FROM points");
    let mut pipeline = Pipeline::open_with(&sql, &Options::new(), Some(&feed))?;
    let source = pipeline.open_source("points", 0)?;
    pipeline.push_rows(source, &Vec::from_iter((1..=100).map(|n| point(n, n))))?;
    pipeline.finish()?;

    let timeout = Duration::from_secs(60);
    woken.recv_timeout(timeout)?;
    let mut seen = vec![];
    loop {
        match poll() {
            Poll::Pending => woken.recv_timeout(timeout)?,
            Poll::Ready(Some(event)) => seen.push(event?),
            Poll::Ready(None) => break,
        }
    }
    let results = seen.iter().filter_map(|event| match event {
        Event::Result(why) => why.result().get::<i64>("n").ok(),
        _ => None,
    });
    assert!(results.eq(1..=100));
    assert!(matches!(seen.last(), Some(Event::End)));
    Ok(())
}

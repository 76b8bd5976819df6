use std::sync::mpsc::channel;
use std::time::Duration;

use headwater::{Feed, LogLevel, Reader};

use crate::*;

#[test]
fn a_logger_hears_of_a_subscriber_and_is_dropped() -> Outcome {
    let (sender, heard) = channel();
    headwater::set_logger(move |level, message| sender.send((level, message.to_owned())).unwrap())?;
    let feed = Feed::new()?;
    let endpoint = feed.serve("tcp://127.0.0.1:*", &Options::new())?;
    let _reader = Reader::open(&endpoint, &Options::new())?;
    let mut messages = std::iter::from_fn(|| heard.recv_timeout(Duration::from_secs(60)).ok());
    let (level, _) = messages
        .find(|(_, message)| message.contains(&endpoint))
        .unwrap();
    assert_eq!(level, LogLevel::Info);
    headwater::remove_logger();
    heard.iter().for_each(drop); // ends only once the sender is gone
    Ok(())
}

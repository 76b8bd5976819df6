//! A feed, read back and held to its rules.

use std::collections::{BTreeMap, BTreeSet};

use headwater::{Event, Feed, Options, Reader};

use crate::model::Explained;
use crate::query::{EPOCHS, Query};
use crate::*;

pub struct Subscriber {
    pub feed: Feed,
    reader: Reader,
}

#[derive(Default)]
pub struct Heard {
    pub results: Vec<Explained>,
    pub watermarks: Vec<i64>,
    /// The most that a live input's time lay behind a watermark.
    pub longest_stay: i64,
    pub ended: bool,
}

impl Subscriber {
    pub fn new() -> headwater::Result<Self> {
        let feed = Feed::new()?;
        let reader = Reader::attach(&feed, &Options::new())?;
        Ok(Self { feed, reader })
    }

    fn events(&mut self) -> impl Iterator<Item = Event> {
        std::iter::from_fn(|| self.reader.next_timeout(Duration::ZERO).unwrap())
    }

    /// The events since the last call, but for streams and snapshots.
    pub fn new_events(&mut self) -> Vec<String> {
        let ids = |rows: headwater::Rows| Vec::from_iter(rows.map(|row| row.id().to_string()));
        let describe = |event| match event {
            Event::Inputs(rows) => Some(format!("input {}", ids(rows).join(" "))),
            Event::Expired(rows) => Some(format!("expired {}", ids(rows).join(" "))),
            Event::Result(why) => Some(format!("result {}", why.result().id())),
            Event::Watermark(time) => Some(format!("watermark {}", time.as_micros())),
            Event::End => Some("end".into()),
            _ => None,
        };
        self.events().filter_map(describe).collect()
    }

    /// Checks the rules that hold for every feed, also one that was cut short.
    pub fn hear(&mut self) -> Heard {
        let mut heard = Heard::default();
        let (mut announced, mut used) = (BTreeSet::new(), BTreeSet::new());
        let (mut live, mut results) = (BTreeMap::new(), BTreeSet::new());
        for event in self.events() {
            assert!(!heard.ended, "{event:?} follows the end");
            let watermark = heard.watermarks.last().copied();
            match event {
                Event::Inputs(rows) => rows.for_each(|row| {
                    let id = row.id().to_string();
                    assert!(announced.insert(id.clone()), "{id} is announced twice");
                    live.insert(id, row.time().unwrap().as_micros());
                }),
                Event::Result(why) => {
                    let result = Explained::of(&why);
                    assert!(results.insert(why.result().id().to_string()));
                    assert!(Some(result.time) >= watermark, "{result:?} is late");
                    for id in result.inputs() {
                        assert!(live.contains_key(&id), "an edge leads to {id}, not live");
                        used.insert(id);
                    }
                    heard.results.push(result);
                }
                Event::Expired(rows) => rows.for_each(|row| {
                    assert!(live.remove(&row.id().to_string()).is_some(), "{row:?}");
                }),
                Event::Watermark(time) => {
                    let time = time.as_micros();
                    assert!(Some(time) > watermark);
                    heard.watermarks.push(time);
                    let stays = live.values().map(|input| time - input);
                    heard.longest_stay = stays.fold(heard.longest_stay, i64::max);
                }
                Event::End => {
                    assert_eq!(live, BTreeMap::new());
                    heard.ended = true;
                }
                Event::Stream(_) | Event::Snapshot(_) => {}
                other => panic!("{other:?}"),
            }
        }
        assert_eq!(announced, used);
        heard
    }

    /// Checks the feed of a run that failed: it lacks results, but none that a watermark promised,
    /// and those that it has are right.
    pub fn assert_cut_short(&mut self, expected: &[Explained]) {
        let heard = self.hear();
        assert!(!heard.ended);
        assert!(heard.results.len() < expected.len());
        for result in &heard.results {
            assert!(expected.binary_search(result).is_ok(), "{result:?}");
        }
        let promised = |result: &&Explained| Some(&result.time) < heard.watermarks.last();
        let count = |results: &[Explained]| results.iter().filter(promised).count();
        assert_eq!(count(&heard.results), count(expected));
    }

    /// Checks the feed of a run that has finished.
    pub fn assert_whole(&mut self, query: &Query, expected: &[Explained]) {
        let heard = self.hear();
        assert!(heard.ended);
        model::assert_same(query, heard.results, expected);
        if query.in_step {
            // The last epoch's watermark races with the closing of the inputs.
            let epochs = EPOCHS.start..EPOCHS.end - 1;
            let all = Vec::from_iter(epochs.map(|epoch| epoch * TICK));
            assert!(heard.watermarks.starts_with(&all), "{:?}", heard.watermarks);
            // A result may wait an epoch for its turn to be inspected, and holds its inputs.
            assert!(heard.longest_stay <= query.horizon() + TICK, "{query:?}");
        }
    }
}

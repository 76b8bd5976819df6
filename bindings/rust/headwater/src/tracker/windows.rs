use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::time::Duration;

use crate::time::micros;
use crate::{Error, ErrorKind, Group, Result, Timestamp, Traced, Tracker};

/// A [`Group`] for each key in each window of one size, aligned to the epoch like SQL's `TUMBLE`.
#[derive(Debug)]
pub struct TumblingWindows<K, A> {
    tracker: Tracker,
    size: Duration,
    watermark: Option<Timestamp>,
    open: BTreeMap<Timestamp, BTreeMap<K, Group<A>>>,
}

/// One key's part of a window that has closed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Window<K, A> {
    /// The key.
    pub key: K,
    /// The window's first instant.
    pub start: Timestamp,
    /// The first instant after it.
    pub end: Timestamp,
    /// What its members were folded into, with the ancestry of them all.
    pub value: Traced<A>,
}

impl<K, A> Window<K, A> {
    /// Its last instant: SQL's `window_time`, the time of a row that is made from it.
    pub fn time(&self) -> Timestamp {
        self.end - Duration::from_micros(1)
    }
}

impl<K: Ord, A: Default> TumblingWindows<K, A> {
    /// Fails unless the size is a whole number of microseconds, and not zero.
    pub fn new(tracker: &Tracker, size: Duration) -> Result<Self> {
        if size.is_zero() || size != Duration::from_micros(micros(size) as u64) {
            return Err(Error::invalid(format!("a window cannot be {size:?} long")));
        }
        Ok(Self {
            tracker: tracker.clone(),
            size,
            watermark: None,
            open: BTreeMap::new(),
        })
    }

    /// Folds a member into its key's window. Fails if the watermark has closed that window.
    pub fn add<T>(
        &mut self,
        key: K,
        time: Timestamp,
        member: Traced<T>,
        fold: impl FnOnce(&mut A, T),
    ) -> Result<()> {
        let into_window = time.as_micros().rem_euclid(micros(self.size));
        let start = time - Duration::from_micros(into_window as u64);
        if self.watermark >= Some(start + self.size) {
            let message = format!("the window of {time:?} has closed");
            return Err(Error::new(ErrorKind::OutOfOrder, message));
        }
        let group = match self.open.entry(start).or_default().entry(key) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Group::new(A::default())?),
        };
        group.add(member, fold)
    }

    /// Closes the windows that end by `watermark`, and returns them in order of time, then key.
    /// [`Timestamp::MAX`] closes all.
    pub fn advance(&mut self, watermark: Timestamp) -> Result<Vec<Window<K, A>>> {
        self.watermark = self.watermark.max(Some(watermark));
        let mut closed = Vec::new();
        while let Some(window) = self.open.first_entry() {
            let (start, end) = (*window.key(), *window.key() + self.size);
            if end > watermark {
                break;
            }
            for (key, group) in window.remove() {
                closed.push(Window {
                    key,
                    start,
                    end,
                    value: self.tracker.seal(group)?,
                });
            }
        }
        Ok(closed)
    }
}

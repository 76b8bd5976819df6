//! Windows that do not overlap.

use std::time::Duration;

use headwater::{Result, Timestamp, Tracker, TumblingWindows};
use serde::{Deserialize, Serialize};

use crate::Row;
use crate::operator::Windows;

/// One key's part of a window that has closed. Its event time is the window's last instant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Windowed<K, A> {
    /// The key.
    pub key: K,
    /// The window's first instant.
    pub start: Timestamp,
    /// The first instant after it.
    pub end: Timestamp,
    /// What its rows were folded into.
    pub value: A,
}

pub(crate) struct Tumble<K, A, Key, Fold> {
    windows: TumblingWindows<K, A>,
    key: Key,
    fold: Fold,
}

impl<K: Ord, A: Default, Key, Fold> Tumble<K, A, Key, Fold> {
    pub fn new(tracker: &Tracker, size: Duration, key: Key, fold: Fold) -> Result<Self> {
        TumblingWindows::new(tracker, size).map(|windows| Self { windows, key, fold })
    }
}

impl<D, K, A, Key, Fold> Windows<D, Windowed<K, A>> for Tumble<K, A, Key, Fold>
where
    K: Ord,
    A: Default,
    Key: FnMut(&D) -> K,
    Fold: FnMut(&mut A, D),
{
    fn add(&mut self, rows: Vec<Row<D>>) -> Result<()> {
        for (time, row) in rows {
            let key = (self.key)(&row);
            self.windows.add(key, time, row, &mut self.fold)?;
        }
        Ok(())
    }

    fn close(&mut self, watermark: Timestamp) -> Result<Vec<Row<Windowed<K, A>>>> {
        let closed = self.windows.advance(watermark)?.into_iter().map(|window| {
            let (time, key, start, end) = (window.time(), window.key, window.start, window.end);
            let row = window.value.map(|value| Windowed {
                key,
                start,
                end,
                value,
            });
            (time, row)
        });
        Ok(closed.collect())
    }
}

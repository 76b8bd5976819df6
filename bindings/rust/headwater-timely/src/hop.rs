//! Windows that overlap, made of panes that do not. A row lies in one pane, so it costs the same
//! however many windows it is in.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::time::Duration;

use headwater::{Group, Result, Timestamp, Traced, Tracker};

use crate::clock::micros;
use crate::operator::Windows;
use crate::{Row, Windowed};

/// In microseconds, with room for any sum of times and lengths.
type Instant = i128;

pub(crate) struct Hop<K, A, Merge> {
    tracker: Tracker,
    slide: Instant,
    size: Instant,
    merge: Merge,
    /// By their start.
    panes: BTreeMap<Instant, Vec<Traced<Windowed<K, A>>>>,
    /// Every window that starts before this has closed.
    next_start: Instant,
}

impl<K: Ord + Clone, A: Default, Merge: FnMut(&mut A, &A)> Hop<K, A, Merge> {
    pub fn new(tracker: &Tracker, slide: Duration, size: Duration, merge: Merge) -> Result<Self> {
        Ok(Self {
            tracker: tracker.clone(),
            slide: micros(slide, "the slide")?.into(),
            size: micros(size, "the size")?.into(),
            merge,
            panes: BTreeMap::new(),
            next_start: Instant::MIN,
        })
    }

    /// The longest pane that no window's edge cuts.
    pub fn pane(&self) -> Duration {
        let (mut divisor, mut rest) = (self.size, self.slide);
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        Duration::from_micros(divisor as u64)
    }

    fn merge_window(&mut self, start: Instant, to: &mut Vec<Row<Windowed<K, A>>>) -> Result<()> {
        let end = start + self.size;
        let mut groups = BTreeMap::new();
        for pane in self.panes.range(start..end).flat_map(|(_, panes)| panes) {
            let group = match groups.entry(&pane.key) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(Group::new(A::default())?),
            };
            let member = Traced::new(&pane.value, pane.handle().clone());
            group.add(member, &mut self.merge)?;
        }
        for (key, group) in groups {
            let row = self.tracker.seal(group)?.map(|value| Windowed {
                key: key.clone(),
                start: timestamp(start),
                end: timestamp(end),
                value,
            });
            to.push((timestamp(end - 1), row));
        }
        Ok(())
    }
}

impl<K, A, Merge> Windows<Windowed<K, A>, Windowed<K, A>> for Hop<K, A, Merge>
where
    K: Ord + Clone,
    A: Default,
    Merge: FnMut(&mut A, &A),
{
    fn add(&mut self, panes: Vec<Row<Windowed<K, A>>>) -> Result<()> {
        for (_, pane) in panes {
            let start = pane.start.as_micros().into();
            self.panes.entry(start).or_default().push(pane);
        }
        Ok(())
    }

    fn close(&mut self, watermark: Timestamp) -> Result<Vec<Row<Windowed<K, A>>>> {
        let mut closed = Vec::new();
        while let Some(&pane) = self.panes.keys().next() {
            let first_to_end_after = ((pane - self.size).div_euclid(self.slide) + 1) * self.slide;
            let start = first_to_end_after.max(self.next_start);
            if start > pane {
                self.panes.pop_first();
            } else if timestamp(start + self.size) <= watermark {
                self.merge_window(start, &mut closed)?;
                self.next_start = start + self.slide;
            } else {
                break;
            }
        }
        Ok(closed)
    }
}

fn timestamp(instant: Instant) -> Timestamp {
    Timestamp::from_micros(instant.clamp(i64::MIN.into(), i64::MAX.into()) as i64)
}

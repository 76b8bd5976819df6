//! Windows as operators.

use std::collections::BTreeMap;
use std::hash::Hash;

use rustc_hash::FxHashMap;
use timely::container::CapacityContainerBuilder;
use timely::dataflow::Stream;
use timely::dataflow::channels::pact::Pipeline;
use timely::dataflow::operators::{CapabilitySet, Operator};

use crate::read::{Name, Named};

pub type Rows<'scope, Row> = Stream<'scope, u64, Vec<Row>>;

/// Folds rows by key into windows of `panes` panes, and finishes each group as its window closes.
pub fn window<
    'scope,
    In: 'static,
    Key: Hash + Eq + 'static,
    Group: Default + 'static,
    Out: 'static,
>(
    rows: Rows<'scope, In>,
    panes: u64,
    key: impl Fn(&In) -> Key + 'static,
    fold: impl Fn(&mut Group, &In) + 'static,
    finish: impl Fn(u64, Key, Group) -> Option<Out> + 'static,
) -> Rows<'scope, Out> {
    rows.unary_frontier::<CapacityContainerBuilder<Vec<Out>>, _, _, _>(
        Pipeline,
        "Window",
        |_, _| {
            let mut open = BTreeMap::new();
            let mut last_size = 0;
            move |(input, frontier), output| {
                input.for_each(|stamp, batch| {
                    let first = *stamp.least().expect("every batch has a time");
                    for pane in first..first + panes {
                        let (_, groups) = open.entry(pane).or_insert_with(|| {
                            let groups: FxHashMap<Key, Group> =
                                FxHashMap::with_capacity_and_hasher(last_size, Default::default());
                            (stamp.delayed(&pane, output.output_index()), groups)
                        });
                        for row in batch.iter() {
                            fold(groups.entry(key(row)).or_default(), row);
                        }
                    }
                    batch.clear();
                });
                while let Some(due) = open
                    .first_entry()
                    .filter(|due| !frontier.less_equal(due.key()))
                {
                    let (pane, (capability, groups)) = due.remove_entry();
                    last_size = groups.len();
                    let rows = groups
                        .into_iter()
                        .filter_map(|(key, group)| finish(pane, key, group));
                    output.session(&capability).give_iterator(rows);
                }
            }
        },
    )
}

#[derive(Clone, Default)]
pub struct Session {
    pub start: u64,
    pub end: u64,
    pub rows: u64,
    pub levels: u64,
    pub peak: Option<u64>,
}

/// A timestamp is a second. Rows wait for the frontier, and are then folded in order of time.
pub fn sessions(rows: Rows<Named>, gap: u64) -> Rows<(Name, Session)> {
    rows.unary_frontier::<CapacityContainerBuilder<Vec<_>>, _, _, _>(
        Pipeline,
        "Sessions",
        |capability, _| {
            let mut held = CapabilitySet::from_elem(capability);
            let mut waiting = BTreeMap::<u64, Vec<Named>>::new();
            let mut open = FxHashMap::<Name, Session>::default();
            let mut reached = 0;
            move |(input, frontier), output| {
                input.for_each(|_, batch| {
                    for row in batch.drain(..) {
                        waiting.entry(row.0).or_default().push(row);
                    }
                });
                let now = frontier.frontier().first().copied().unwrap_or(u64::MAX);
                if now == std::mem::replace(&mut reached, now) {
                    return;
                }
                let mut closed = Vec::new();
                while let Some(due) = waiting.first_entry().filter(|due| *due.key() < now) {
                    for (time, device, level) in due.remove() {
                        let session = open.entry(device).or_default();
                        if session.rows > 0 && session.end <= time {
                            closed.push((device, std::mem::take(session)));
                        }
                        if session.rows == 0 {
                            session.start = time;
                        }
                        session.end = time + gap;
                        session.rows += 1;
                        session.levels += u64::from(level.is_some());
                        session.peak = session.peak.max(level);
                    }
                }
                open.retain(|&device, session| {
                    if session.end <= now {
                        closed.push((device, session.clone()));
                    }
                    session.end > now
                });
                output.session(&held).give_container(&mut closed);
                held.downgrade(frontier.frontier().iter());
            }
        },
    )
}

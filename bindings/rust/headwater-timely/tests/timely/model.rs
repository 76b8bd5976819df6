//! The query's results, worked out from all of its rows at once, with sets for ancestry.

use std::collections::BTreeSet;

use headwater::{Explanation, Row, Timestamp};

use crate::query::{EPOCHS, Query};
use crate::*;

/// A row, and all that lies behind it down to the values of its inputs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Explained {
    /// An input's id, or the view of any other row.
    pub name: String,
    pub time: i64,
    pub row: Point,
    pub parents: BTreeSet<Explained>,
}

impl Explained {
    pub fn of(why: &Explanation) -> Self {
        let explained = Self::of_row(why.result());
        let mut listed: Vec<_> = why.inputs().map(|row| row.id().to_string()).collect();
        listed.sort();
        assert_eq!(listed, Vec::from_iter(explained.inputs()));
        explained
    }

    fn of_row(row: &Row) -> Self {
        let is_input = row.parents().len() == 0;
        let ts: Timestamp = row.get("ts").unwrap();
        Self {
            name: match is_input {
                true => row.id().to_string(),
                false => row.id().stream().name().into(),
            },
            time: row.time().unwrap().as_micros(),
            row: Point {
                ts,
                key: row.get("key").unwrap(),
                value: row.get("value").unwrap(),
            },
            parents: row.parents().map(|row| Self::of_row(&row)).collect(),
        }
    }

    pub fn inputs(&self) -> BTreeSet<String> {
        match self.parents.is_empty() {
            true => [self.name.clone()].into(),
            false => self.parents.iter().flat_map(Self::inputs).collect(),
        }
    }
}

fn named(name: &str, time: i64, row: Point, parents: BTreeSet<Explained>) -> Explained {
    Explained {
        name: name.into(),
        time,
        row,
        parents,
    }
}

fn table(query: &Query, table: u64, name: &str, workers: usize) -> Vec<Explained> {
    let mut inputs = Vec::new();
    for worker in 0..workers {
        let rows = EPOCHS.flat_map(|epoch| query.rows(table, worker, epoch));
        for (number, row) in (1..).zip(rows) {
            let id = match worker {
                0 => format!("{name}:{number}"),
                _ => format!("{name}.{worker}:{number}"),
            };
            inputs.push(named(&id, row.ts.as_micros(), row, BTreeSet::new()));
        }
    }
    inputs
}

/// Looks at every row for every window and key.
fn windows(name: &str, rows: &[(i64, &Explained)], slide: i64, size: i64) -> Vec<Explained> {
    let mut sums = Vec::new();
    let starts = EPOCHS.start * TICK - 50..EPOCHS.end * TICK + 50;
    for start in starts.filter(|start| start % slide == 0) {
        let within = |(_, row): &&(i64, &Explained)| start <= row.time && row.time < start + size;
        let window: Vec<_> = rows.iter().filter(within).collect();
        for key in BTreeSet::from_iter(window.iter().map(|(key, _)| *key)) {
            let group = window.iter().filter(|row| row.0 == key).map(|row| row.1);
            let sum = point(start, key, group.clone().map(|it| it.row.value).sum());
            sums.push(named(name, start + size - 1, sum, group.cloned().collect()));
        }
    }
    sums
}

/// In order.
pub fn results(query: &Query, workers: usize) -> Vec<Explained> {
    let (left, right) = (
        table(query, 0, "left", workers),
        table(query, 1, "right", workers),
    );
    let left = left.iter().filter(|input| input.row.value % 5 != 0);
    let left = Vec::from_iter(left.flat_map(|it| [(it.row.key, it), (it.row.key + 1, it)]));
    let right = Vec::from_iter(right.iter().map(|input| (input.row.key, input)));

    let sums = windows("sums", &left, query.tumble, query.tumble);
    let sums = sums.iter().filter(|sum| sum.row.value % 3 != 0);
    let sums = Vec::from_iter(sums.map(|sum| (sum.row.key / 3, sum)));
    let mut results = windows("totals", &sums, query.slide, query.size);
    results.extend(windows("hops", &right, query.slide, query.size));
    for &(key, left) in &left {
        for &(other_key, right) in &right {
            let gap = right.time - left.time;
            if key == other_key && -query.before <= gap && gap <= query.after {
                let row = point(left.time, key, left.row.value * 100 + right.row.value);
                let parents = [left.clone(), right.clone()].into();
                results.push(named("pairs", left.time.max(right.time), row, parents));
            }
        }
    }
    for name in ["totals", "hops", "pairs"] {
        assert!(results.iter().any(|result| result.name == name));
    }
    results.sort();
    results
}

/// Shows the first difference, as the whole would fill many screens.
#[track_caller]
pub fn assert_same(query: &Query, mut found: Vec<Explained>, expected: &[Explained]) {
    found.sort();
    for (found, expected) in found.iter().zip(expected) {
        assert_eq!(found, expected, "{query:?}");
    }
    assert_eq!(found.len(), expected.len(), "{query:?}");
}

//! When a worker may read. Timely's queues have no bounds, so this is what keeps memory flat.
//!
//! Each turn of reading starts a new ROUND, and workers that hear of it move on to that round too.
//! Messages bear their round, so one that waits anywhere holds back the frontier, and readers stop
//! a few rounds ahead of that. They also stop a few turns ahead of the slowest in event time, as
//! the rows of one that ran on would only pile up in windows.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

const LEAD: usize = 6;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Report {
    worker: usize,
    round: u64,
    position: Option<i64>,
}

pub struct Throttle {
    worker: usize,
    round: u64,
    /// In event time, by worker. One that has nothing to read holds nobody back.
    positions: Vec<Option<i64>>,
    /// This worker's after each of its last turns.
    trail: VecDeque<i64>,
}

impl Throttle {
    pub fn new(worker: usize, workers: usize) -> Self {
        Self {
            worker,
            round: 1,
            positions: vec![Some(i64::MIN); workers],
            trail: VecDeque::new(),
        }
    }

    pub fn round(&self) -> u64 {
        self.round
    }

    pub fn may_read(&self, slowest_round: u64) -> bool {
        let mut positions = self.positions.iter().flatten();
        self.round < slowest_round.saturating_add(LEAD as u64)
            && (self.trail.len() < LEAD || positions.all(|&position| self.trail[0] <= position))
    }

    /// Returns what the others need to hear of a turn.
    pub fn note(&mut self, has_read: bool, position: Option<i64>) -> Option<Report> {
        let has_moved = std::mem::replace(&mut self.positions[self.worker], position) != position;
        match position {
            // An input that was quiet can come back behind the others.
            Some(position) if self.trail.back().is_none_or(|&last| last <= position) => {
                self.trail.extend(has_read.then_some(position));
            }
            _ => self.trail.clear(),
        }
        if self.trail.len() > LEAD {
            self.trail.pop_front();
        }
        self.round += u64::from(has_read);
        (has_read || has_moved).then_some(Report {
            worker: self.worker,
            round: self.round,
            position,
        })
    }

    pub fn hear(&mut self, report: Report) {
        self.round = self.round.max(report.round);
        self.positions[report.worker] = report.position;
    }
}

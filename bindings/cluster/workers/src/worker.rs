//! One worker's loop: read, send, let timely work, receive.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::link::Link;
use crate::native::{EVERYONE_ELSE, Share, Stopped, Turn, go_on};
use crate::pace::{Pace, Report};
use crate::progress::EventTimes;

/// For a reason to stop.
pub const LOOK_EVERY: Duration = Duration::from_millis(50);

/// What the workers say about their reading, beside the query's own links.
#[derive(Clone, Serialize, Deserialize)]
enum Note {
    Pace(Report),
    Forwarded(ByteBuf),
}

pub struct Worker {
    links: Vec<Link<ByteBuf>>,
    notes: Link<Note>,
    pace: Pace,
    pub bytes_sent: u64,
}

impl Worker {
    pub fn new(timely: &mut timely::worker::Worker, link_count: usize) -> Self {
        let pace = Pace::new(timely.index(), timely.peers());
        timely.dataflow(|scope| Self {
            links: (0..link_count).map(|_| Link::new(scope)).collect(),
            notes: Link::new(scope),
            pace,
            bytes_sent: 0,
        })
    }

    /// Goes on until every worker has finished.
    pub fn run(
        &mut self,
        timely: &mut timely::worker::Worker,
        share: &mut Share,
        must_stop: &AtomicBool,
    ) -> Result<(), Stopped> {
        // A run that cannot start leaves its outputs as they were, so all must get this far.
        self.notes.promise(EventTimes::START, self.pace.round());
        while self.notes.reached().round < self.pace.round() {
            go_on(!must_stop.load(Ordering::Relaxed))?;
            timely.step_or_park(Some(LOOK_EVERY));
        }
        share.begin()?;

        while self.notes.reached().times != EventTimes::END {
            go_on(!must_stop.load(Ordering::Relaxed))?;
            let rounds = self.links.iter().map(|link| link.reached().round);
            let slowest = rounds.fold(self.notes.reached().round, u64::min);
            let turn = share.turn(self.pace.may_read(slowest))?;
            let wait = turn.wait;
            self.send_notes(turn);
            self.send_parcels(share)?;
            timely.step_or_park(Some(wait));
            self.receive(share)?;
        }
        Ok(())
    }

    fn send_notes(&mut self, turn: Turn) {
        for message in turn.for_worker_0 {
            self.notes.send(0, Note::Forwarded(message.into()));
        }
        if let Some(report) = self.pace.note(turn.has_read, turn.position) {
            self.notes.send(EVERYONE_ELSE, Note::Pace(report));
        }
        let has_ended = |link: &Link<_>| link.reached().times == EventTimes::END;
        let times = match self.links.iter().all(has_ended) {
            true => EventTimes::END,
            false => EventTimes::START,
        };
        self.notes.promise(times, self.pace.round());
    }

    fn send_parcels(&mut self, share: &mut Share) -> Result<(), Stopped> {
        for (number, link) in self.links.iter_mut().enumerate() {
            for (worker, parcel) in share.take(number)? {
                self.bytes_sent += (parcel.len() * link.send(worker, parcel.into())) as u64;
            }
            link.promise(share.promise(number)?, self.pace.round());
        }
        Ok(())
    }

    fn receive(&mut self, share: &mut Share) -> Result<(), Stopped> {
        for note in self.notes.receive() {
            match note {
                Note::Pace(report) => self.pace.hear(report),
                Note::Forwarded(message) => share.give_forwarded(&message)?,
            }
        }
        for (number, link) in self.links.iter_mut().enumerate() {
            for parcel in link.receive() {
                share.give(number, &parcel)?;
            }
        }
        let reached: Vec<_> = self.links.iter().map(|link| link.reached().times).collect();
        share.reach(&reached)
    }
}

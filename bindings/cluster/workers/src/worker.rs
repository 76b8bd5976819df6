//! One worker's loop: read, send, let timely work, receive.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::channel::Channel;
use crate::native::{EVERYONE_ELSE, Stopped, Turn, WorkerPipeline, go_on};
use crate::progress::EventTimes;
use crate::throttle::{Report, Throttle};

/// For a reason to stop.
pub const LOOK_EVERY: Duration = Duration::from_millis(50);

/// What the workers say about their reading, beside the query's own channels.
#[derive(Clone, Serialize, Deserialize)]
enum Note {
    Throttle(Report),
    Forwarded(ByteBuf),
}

pub struct Worker {
    channels: Vec<Channel<ByteBuf>>,
    notes: Channel<Note>,
    throttle: Throttle,
    pub bytes_sent: u64,
}

impl Worker {
    pub fn new(timely: &mut timely::worker::Worker, channel_count: usize) -> Self {
        let throttle = Throttle::new(timely.index(), timely.peers());
        timely.dataflow(|scope| Self {
            channels: (0..channel_count).map(|_| Channel::new(scope)).collect(),
            notes: Channel::new(scope),
            throttle,
            bytes_sent: 0,
        })
    }

    /// Goes on until every worker has finished.
    pub fn run(
        &mut self,
        timely: &mut timely::worker::Worker,
        pipeline: &mut WorkerPipeline,
        must_stop: &AtomicBool,
    ) -> Result<(), Stopped> {
        // A run that cannot start leaves its outputs as they were, so all must get this far.
        self.notes.promise(EventTimes::START, self.throttle.round());
        while self.notes.reached().round < self.throttle.round() {
            go_on(!must_stop.load(Ordering::Relaxed))?;
            timely.step_or_park(Some(LOOK_EVERY));
        }
        pipeline.begin()?;

        while self.notes.reached().times != EventTimes::END {
            go_on(!must_stop.load(Ordering::Relaxed))?;
            let rounds = self.channels.iter().map(|channel| channel.reached().round);
            let slowest = rounds.fold(self.notes.reached().round, u64::min);
            let turn = pipeline.turn(self.throttle.may_read(slowest))?;
            let wait = turn.wait;
            self.send_notes(turn);
            self.send_messages(pipeline)?;
            timely.step_or_park(Some(wait));
            self.receive(pipeline)?;
        }
        Ok(())
    }

    fn send_notes(&mut self, turn: Turn) {
        for message in turn.for_worker_0 {
            self.notes.send(0, Note::Forwarded(message.into()));
        }
        if let Some(report) = self.throttle.note(turn.has_read, turn.position) {
            self.notes.send(EVERYONE_ELSE, Note::Throttle(report));
        }
        let has_ended = |channel: &Channel<_>| channel.reached().times == EventTimes::END;
        let times = match self.channels.iter().all(has_ended) {
            true => EventTimes::END,
            false => EventTimes::START,
        };
        self.notes.promise(times, self.throttle.round());
    }

    fn send_messages(&mut self, pipeline: &mut WorkerPipeline) -> Result<(), Stopped> {
        for (number, channel) in self.channels.iter_mut().enumerate() {
            for (worker, message) in pipeline.take(number)? {
                self.bytes_sent += (message.len() * channel.send(worker, message.into())) as u64;
            }
            channel.promise(pipeline.promise(number)?, self.throttle.round());
        }
        Ok(())
    }

    fn receive(&mut self, pipeline: &mut WorkerPipeline) -> Result<(), Stopped> {
        for note in self.notes.receive() {
            match note {
                Note::Throttle(report) => self.throttle.hear(report),
                Note::Forwarded(message) => pipeline.give_forwarded(&message)?,
            }
        }
        for (number, channel) in self.channels.iter_mut().enumerate() {
            for message in channel.receive() {
                pipeline.give(number, &message)?;
            }
        }
        let reached: Vec<_> = self
            .channels
            .iter()
            .map(|channel| channel.reached().times)
            .collect();
        pipeline.reach(&reached)
    }
}

//! An exchange in timely, with both of its ends in the worker's hands.

use std::cell::RefCell;
use std::rc::Rc;

use timely::ExchangeData;
use timely::container::CapacityContainerBuilder;
use timely::dataflow::Scope;
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::core::UnorderedInput;
use timely::dataflow::operators::core::unordered_input::UnorderedHandle;
use timely::dataflow::operators::{ActivateCapability, Operator};
use timely::progress::Timestamp;

use crate::native::EVERYONE_ELSE;
use crate::progress::{EventTimes, Progress};

struct Inbox<M> {
    messages: Vec<M>,
    reached: Progress,
}

pub struct Channel<M: ExchangeData + Clone> {
    input: UnorderedHandle<Progress, CapacityContainerBuilder<Vec<(u32, M)>>>,
    promised: ActivateCapability<Progress>,
    inbox: Rc<RefCell<Inbox<M>>>,
    others: Vec<u32>,
}

impl<M: ExchangeData + Clone> Channel<M> {
    pub fn new(scope: Scope<'_, Progress>) -> Self {
        let ((input, promised), stream) = scope.new_unordered_input();
        let inbox = Rc::new(RefCell::new(Inbox {
            messages: Vec::new(),
            reached: Progress::minimum(),
        }));
        let filled = Rc::clone(&inbox);
        let by_address = Exchange::new(|(worker, _): &(u32, M)| u64::from(*worker));
        stream.sink(by_address, "Channel", move |(input, frontier)| {
            let mut inbox = filled.borrow_mut();
            input.for_each(|_, batch: &mut Vec<(u32, M)>| {
                let messages = batch.drain(..).map(|(_, message)| message);
                inbox.messages.extend(messages);
            });
            inbox.reached = frontier
                .frontier()
                .iter()
                .fold(Progress::END, Progress::least);
        });
        let others = (0..scope.peers()).filter(|&worker| worker != scope.index());
        Self {
            input,
            promised,
            inbox,
            others: others.map(|worker| worker as u32).collect(),
        }
    }

    /// Returns how many workers it went to. Each gets a worker's messages in order.
    pub fn send(&mut self, worker: u32, message: M) -> usize {
        let mut output = self.input.activate();
        let mut session = output.session(&self.promised);
        if worker != EVERYONE_ELSE {
            session.give((worker, message));
            return 1;
        }
        session.give_iterator(self.others.iter().map(|&other| (other, message.clone())));
        self.others.len()
    }

    /// Holds for all that is sent from now on.
    pub fn promise(&mut self, times: EventTimes, round: u64) {
        let progress = match times {
            EventTimes::END => Progress::END,
            _ => Progress { times, round },
        };
        if progress != *self.promised.time() {
            self.promised.downgrade(&progress);
        }
    }

    pub fn receive(&mut self) -> Vec<M> {
        std::mem::take(&mut self.inbox.borrow_mut().messages)
    }

    /// Holds for all that has not come yet.
    pub fn reached(&self) -> Progress {
        self.inbox.borrow().reached
    }
}

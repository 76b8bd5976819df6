//! Keeps a lost connection from aborting the process. Timely panics when it sends on one, and
//! would panic again as it flushes the same output while unwinding.

use std::rc::Rc;

use timely::communication::Push;
use timely::dataflow::channels::pact::ParallelizationContract;
use timely::logging::TimelyLogger;
use timely::worker::Worker;

/// A pact, or its pusher, that sends nothing once its worker is panicking.
pub(crate) struct UnlessPanicking<P>(pub(crate) P);

impl<T, C, P: ParallelizationContract<T, C>> ParallelizationContract<T, C> for UnlessPanicking<P> {
    type Pusher = UnlessPanicking<P::Pusher>;
    type Puller = P::Puller;

    fn connect(
        self,
        worker: &Worker,
        identifier: usize,
        address: Rc<[usize]>,
        logging: Option<TimelyLogger>,
    ) -> (Self::Pusher, Self::Puller) {
        let (pusher, puller) = self.0.connect(worker, identifier, address, logging);
        (UnlessPanicking(pusher), puller)
    }
}

impl<M, P: Push<M>> Push<M> for UnlessPanicking<P> {
    fn push(&mut self, message: &mut Option<M>) {
        if !std::thread::panicking() {
            self.0.push(message);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;

    struct Broken(usize);

    impl Push<()> for Broken {
        fn push(&mut self, _: &mut Option<()>) {
            self.0 += 1;
            panic!("MergeQueue poisoned.");
        }
    }

    struct FlushOnDrop<'a>(&'a mut UnlessPanicking<Broken>);

    impl Drop for FlushOnDrop<'_> {
        fn drop(&mut self) {
            self.0.done();
        }
    }

    #[test]
    fn a_broken_output_panics_only_once() {
        let mut pusher = UnlessPanicking(Broken(0));
        let send = AssertUnwindSafe(|| FlushOnDrop(&mut pusher).0.send(()));
        assert!(catch_unwind(send).is_err());
        assert_eq!(pusher.0.0, 1);
    }
}

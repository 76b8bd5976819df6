//! Running the workers so that a lost process is an error. Timely reports one by panicking, in
//! every worker and again in the thread that joins them.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use headwater::{Error, ErrorKind, Result};
use timely::communication::allocator::AllocatorBuilder;
use timely::worker::Worker;
use timely::{Config, WorkerConfig};

use crate::Tracing;

/// How soon a worker that is waiting notices that another of its process has panicked.
const CHECK_EVERY: Duration = Duration::from_millis(100);

impl Tracing {
    /// Runs `work` on each worker, as `timely::execute` does, then waits for them all and returns
    /// what each did. Call [`finish`](Self::finish) afterwards.
    ///
    /// Any failure of the run is an error here, and never a panic: [`ErrorKind::Io`] if another
    /// process cannot be reached or has died, and [`ErrorKind::Cancelled`] if a worker panicked.
    pub fn execute<V: Send + 'static>(
        &self,
        config: Config,
        work: impl Fn(&mut Worker) -> V + Send + Sync + 'static,
    ) -> Result<Vec<V>> {
        let connect = AssertUnwindSafe(|| config.communication.try_build());
        let connected =
            catch_unwind(connect).unwrap_or_else(|panic| Err(message_of(&*panic).into()));
        let (builders, network) = connected.map_err(|cause| self.fail_to_start(&cause))?;
        self.execute_from(builders, network, config.worker, work)
    }

    /// As [`execute`](Self::execute), with the arguments of `timely::execute::execute_from`.
    pub fn execute_from<V: Send + 'static>(
        &self,
        builders: Vec<AllocatorBuilder>,
        network: Box<dyn Any + Send>,
        config: WorkerConfig,
        work: impl Fn(&mut Worker) -> V + Send + Sync + 'static,
    ) -> Result<Vec<V>> {
        let (tracing, has_panicked) = (self.clone(), AtomicBool::new(false));
        let run = move |worker: &mut Worker| {
            let run_to_end = AssertUnwindSafe(|| {
                let answer = work(worker);
                while worker.has_dataflows() {
                    if has_panicked.load(Ordering::Acquire) {
                        resume_unwind(Box::new("another worker panicked"));
                    }
                    worker.step_or_park(Some(CHECK_EVERY));
                }
                answer
            });
            catch_unwind(run_to_end).unwrap_or_else(|panic| {
                tracing.fail(error_of(worker.index(), message_of(&*panic)));
                has_panicked.store(true, Ordering::Release);
                // Unwinding is how timely's other threads learn that this one did not finish.
                resume_unwind(panic)
            })
        };
        let workers = timely::execute::execute_from(builders, Box::new(()), config, run);
        let answers = workers.map_err(|cause| self.fail_to_start(&cause))?.join();
        let answers: Result<Vec<V>, _> = answers.into_iter().collect();
        let is_closed = catch_unwind(AssertUnwindSafe(|| drop(network))).is_ok();
        if answers.is_err() || !is_closed {
            self.fail(lost_process());
        }
        self.check().and(answers.map_err(|_| lost_process()))
    }

    fn fail_to_start(&self, cause: &str) -> Error {
        let error = Error::new(ErrorKind::Io, format!("cannot start the workers: {cause}"));
        self.fail(error.clone());
        error
    }
}

fn message_of(panic: &(dyn Any + Send)) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or(panic.downcast_ref::<&str>().copied())
        .unwrap_or("with no message")
}

fn error_of(worker: usize, panic: &str) -> Error {
    // Timely poisons a worker's queue when the thread that serves its connection fails.
    if panic.starts_with("MergeQueue") {
        return lost_process();
    }
    Error::new(
        ErrorKind::Cancelled,
        format!("worker {worker} panicked: {panic}"),
    )
}

fn lost_process() -> Error {
    Error::new(ErrorKind::Io, "lost the connection to another process")
}

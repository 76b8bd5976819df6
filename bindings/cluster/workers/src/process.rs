//! Starts this process's workers, and stops them all when anything fails, here or elsewhere.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use crate::native::{Job, Layout, Stopped, WorkerPipeline};
use crate::network;
use crate::worker::{LOOK_EVERY, Worker};

/// A worker can be stuck, as in writing to a pipe that nobody reads.
const TIME_TO_STOP: Duration = Duration::from_secs(5);
/// Leaving at once could make the others take this process for the one that failed.
const TIME_FOR_OTHERS_TO_NOTICE: Duration = Duration::from_secs(1);

static MUST_STOP: AtomicBool = AtomicBool::new(false);
static HAS_LOST_A_PROCESS: AtomicBool = AtomicBool::new(false);

pub fn execute(job: Job, layout: &Layout) -> Result<(), String> {
    report_panics(job, layout.hosts.clone());
    let (builders, threads) = panic::catch_unwind(|| network::connect(layout))
        .map_err(|_| "cannot connect the processes")??;
    let (has_left, leavers) = mpsc::channel();
    let config = timely::WorkerConfig::default();
    let guards = timely::execute::execute_from(builders, threads, config, move |timely| {
        let mut worker = None;
        let outcome = work(job, timely, &mut worker);
        if outcome.is_err() {
            MUST_STOP.store(true, Ordering::Relaxed);
        }
        has_left.send(()).ok();
        // Dropping its capabilities would tell the others that it had sent all it ever would.
        while outcome.is_err() {
            thread::park();
        }
    })?;

    if wait_for(layout.workers, &leavers) {
        // This waits for the other processes too, and panics if one has died meanwhile.
        panic::catch_unwind(AssertUnwindSafe(|| drop(guards))).ok();
    } else {
        std::mem::forget(guards);
    }
    if HAS_LOST_A_PROCESS.load(Ordering::Relaxed) && layout.hosts.len() > 2 {
        thread::sleep(TIME_FOR_OTHERS_TO_NOTICE);
    }
    Ok(())
}

fn work(
    job: Job,
    timely: &mut timely::worker::Worker,
    worker: &mut Option<Worker>,
) -> Result<(), Stopped> {
    let mut pipeline = WorkerPipeline::open(job, timely.index(), timely.peers())?;
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        let worker = worker.insert(Worker::new(timely, pipeline.count_channels()?));
        worker.run(timely, &mut pipeline, &MUST_STOP)
    }))
    .unwrap_or(Err(Stopped));
    let bytes_sent = worker.as_ref().map_or(0, |worker| worker.bytes_sent);
    if outcome.is_ok() {
        // The others may need its last progress, and closing can wait long for subscribers.
        *worker = None;
        panic::catch_unwind(AssertUnwindSafe(|| timely.step())).ok();
    }
    pipeline.close(outcome.is_ok(), bytes_sent).and(outcome)
}

/// Returns whether they all finished.
fn wait_for(mut workers: usize, leavers: &mpsc::Receiver<()>) -> bool {
    let mut stopping_since = None;
    while workers > 0 && stopping_since.is_none_or(|since: Instant| since.elapsed() < TIME_TO_STOP)
    {
        workers -= usize::from(leavers.recv_timeout(LOOK_EVERY).is_ok());
        if MUST_STOP.load(Ordering::Relaxed) {
            stopping_since.get_or_insert_with(Instant::now);
        }
    }
    stopping_since.is_none()
}

/// Timely's one way to say that a connection has broken is a panic in the thread that serves it, whose
/// name ends with the other process's number.
fn report_panics(job: Job, hosts: Vec<String>) {
    panic::set_hook(Box::new(move |panic| {
        let payload = panic.payload();
        let cause = (payload.downcast_ref::<String>().map(String::as_str))
            .or(payload.downcast_ref::<&str>().copied())
            .unwrap_or_default()
            .trim_start_matches("timely communication error: ");
        let lost = thread::current().name().and_then(|name| {
            let channel = name.strip_prefix("timely:recv-");
            channel.or(name.strip_prefix("timely:send-"))?.parse().ok()
        });
        match lost {
            Some(process) => {
                let silent = network::silent_process();
                let (process, cause) = silent.map_or((process, cause), |it| (it, "it fell silent"));
                let name = network::name_of(process, &hosts);
                job.fail(&format!("lost {name} ({cause}); the run is incomplete"));
                HAS_LOST_A_PROCESS.store(true, Ordering::Relaxed);
            }
            None => job.fail(&format!("timely failed: {cause}")),
        }
        MUST_STOP.store(true, Ordering::Relaxed);
    }));
}

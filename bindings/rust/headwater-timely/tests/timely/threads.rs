//! Runs in one process.

use headwater::{Options, Value};
use headwater_timely::{Trace, TracedOperators, Tracing};
use timely::communication::allocator::{Allocator, Thread};
use timely::dataflow::InputHandleVec;
use timely::dataflow::operators::Inspect;
use timely::worker::Worker;
use timely::{CommunicationConfig, Config, WorkerConfig};

use crate::feed::Subscriber;
use crate::query::{Found, Points, Query};
use crate::*;

/// Two seeds try both paces, and four each shape of window. `HEADWATER_TEST_TRIALS` asks for more.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    0..std::env::var("HEADWATER_TEST_TRIALS").map_or(count, |count| count.parse().unwrap())
}

pub fn execute(config: Config, work: Box<dyn Fn(&mut Worker) + Send + Sync>) -> Outcome {
    let outcomes = timely::execute(config, work)?.join();
    Ok(outcomes.into_iter().collect::<Result<(), _>>()?)
}

fn agrees_with_the_model(communication: CommunicationConfig, workers: usize) -> Outcome {
    let config = Config {
        communication,
        worker: WorkerConfig::default(),
    };
    for query in seeds(4).map(Query::new) {
        let (mut subscriber, found) = (Subscriber::new()?, Found::default());
        // With no horizon: within a process, the counts alone expire inputs.
        let tracing = Tracing::open_with(
            &config,
            micros(TICK),
            &Options::new(),
            Some(&subscriber.feed),
        )?;
        execute(config.clone(), Box::new(query.work(&tracing, &found)))?;
        assert_eq!(tracing.finish()?, 0);
        let expected = model::results(&query, workers);
        model::assert_same(&query, found.lock().unwrap().clone(), &expected);
        subscriber.assert_whole(&query, &expected);
    }
    Ok(())
}

#[test]
fn one_worker_agrees_with_the_model() -> Outcome {
    agrees_with_the_model(CommunicationConfig::Thread, 1)
}

#[test]
fn three_threads_agree_with_the_model() -> Outcome {
    agrees_with_the_model(CommunicationConfig::Process(3), 3)
}

#[test]
fn threads_that_talk_in_bytes_agree_with_the_model() -> Outcome {
    agrees_with_the_model(CommunicationConfig::ProcessBinary(2), 2)
}

/// A worker that the test steps by hand, with a feed and two tables.
pub struct SteppedWorker {
    pub subscriber: Subscriber,
    pub tracing: Tracing,
    pub worker: Worker,
    pub inputs: Vec<InputHandleVec<i64, Point>>,
}

pub type Build = for<'scope> fn(&Tracing, Points<'scope>, Points<'scope>) -> Points<'scope>;

impl SteppedWorker {
    pub fn new(build: Build) -> headwater::Result<Self> {
        let (subscriber, config) = (Subscriber::new()?, Config::thread());
        let tracing = Tracing::open_with(
            &config,
            micros(TICK),
            &Options::new(),
            Some(&subscriber.feed),
        )?;
        let mut worker = lone_worker();
        let mut inputs = vec![InputHandleVec::new(), InputHandleVec::new()];
        worker.dataflow(|scope| {
            let left = inputs[0].to_stream(scope).trace(&tracing, "left");
            let right = inputs[1].to_stream(scope).trace(&tracing, "right");
            build(&tracing, left, right).emit(&tracing, "out");
        });
        Ok(Self {
            subscriber,
            tracing,
            worker,
            inputs,
        })
    }

    /// Moves the tables to these epochs, and returns what the feed says to that.
    pub fn advance(&mut self, epochs: [i64; 2]) -> Vec<String> {
        for (input, epoch) in self.inputs.iter_mut().zip(epochs) {
            input.advance_to(epoch);
            input.flush();
        }
        // Progress takes a step to pass each operator.
        for _ in 0..20 {
            self.worker.step();
        }
        self.subscriber.new_events()
    }

    pub fn finish(&mut self) -> headwater::Result<u64> {
        self.inputs.clear();
        while self.worker.step() {}
        self.tracing.finish()
    }
}

fn lone_worker() -> Worker {
    let allocator = Allocator::Thread(Thread::default());
    Worker::new(WorkerConfig::default(), allocator, None)
}

#[test]
fn a_window_closes_and_lets_go_as_the_frontier_reaches_its_end() -> Outcome {
    let mut stepped = SteppedWorker::new(|tracing, left, _| query::tumble(left, tracing, 8))?;
    assert_eq!(stepped.advance([i64::MIN; 2]), [""; 0]);
    stepped.inputs[0].send_batch(&mut vec![point(7, 0, 1), point(8, 0, 1)]);
    assert_eq!(stepped.advance([1, 1]), ["watermark 4"]);
    assert_eq!(
        stepped.advance([2, 2]),
        [
            "input left:1",
            "result out:1",
            "expired left:1",
            "watermark 8"
        ]
    );
    // Far past the last time that a row can have.
    assert_eq!(
        stepped.advance([i64::MAX - 1; 2]),
        ["input left:2", "result out:2", "expired left:2"]
    );
    assert_eq!(stepped.finish()?, 0);
    assert_eq!(stepped.subscriber.new_events(), ["end"]);
    Ok(())
}

#[test]
fn a_join_holds_a_row_until_the_other_side_has_passed_it() -> Outcome {
    let mut stepped =
        SteppedWorker::new(|tracing, left, right| query::join(left, right, tracing, (0, 8)))?;
    stepped.inputs[0].send(point(0, 0, 1));
    stepped.inputs[1].send(point(8, 0, 1));
    assert_eq!(
        stepped.advance([0, 2]),
        [
            "input left:1",
            "input right:1",
            "result out:1",
            "watermark 0"
        ]
    );
    assert_eq!(stepped.advance([2, 2]), ["watermark 8"]);
    assert_eq!(stepped.advance([3, 2]), ["expired right:1"]);
    assert_eq!(stepped.advance([3, 3]), ["expired left:1", "watermark 12"]);
    assert_eq!(stepped.finish()?, 0);
    Ok(())
}

#[test]
fn a_row_without_an_event_time_has_that_of_its_timestamp() -> Outcome {
    #[derive(Clone, ToRow)]
    struct Name {
        name: &'static str,
    }
    for (provenance, inputs) in [("backward", 1), ("off", 0)] {
        let options = Options::new().set("provenance", provenance);
        let tracing = Tracing::open_with(&Config::thread(), micros(TICK), &options, None)?;
        let (mut worker, mut input) = (lone_worker(), InputHandleVec::<u64, Name>::new());
        let (send, results) = std::sync::mpsc::channel();
        worker.dataflow(|scope| {
            let names = input.to_stream(scope).trace(&tracing, "names");
            let results = names.emit(&tracing, "out");
            results.inspect(move |result| send.send(result.clone()).unwrap());
        });
        input.advance_to(3);
        input.send(Name { name: "Ada" });
        drop(input);
        while worker.step() {}

        let result = results.try_recv()?;
        assert_eq!((result.number(), result.time().as_micros()), (1, 3 * TICK));
        let why = result.why().into_iter().flat_map(|why| why.inputs());
        let is_ada = |row: &headwater::Row| row.values().eq([Value::Text("Ada")]);
        assert_eq!(why.filter(is_ada).count(), inputs);
        assert_eq!(result.into_row().name, "Ada");
        assert_eq!(tracing.finish()?, 0);
    }
    Ok(())
}

//! Runs in two processes of two threads each, joined by TCP on loopback.

use std::io::Read;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::fd::{AsFd, OwnedFd};
use std::process::Command;

use headwater::ErrorKind;
use headwater_timely::Tracing;
use timely::communication::Hooks;
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::allocator::{AllocatorBuilder, ProcessBuilder};
use timely::{CommunicationConfig, Config, WorkerConfig};

use crate::feed::Subscriber;
use crate::model::Explained;
use crate::query::{Found, Query};
use crate::*;

const THREADS: usize = 2;
const SEED: &str = "HEADWATER_TEST_PEER_OF_SEED";

struct Process {
    index: usize,
    socket: TcpStream,
    query: Query,
}

/// Plays process 0, while a second run of the same test plays process 1. That gets its end of the
/// connection as its standard input, so no port is ever free for another program to take.
fn in_two_processes(test: &str, play: fn(Process) -> Outcome) -> Outcome {
    let process = |index, socket, seed| Process {
        index,
        socket,
        query: Query::new(seed),
    };
    if let Ok(seed) = std::env::var(SEED) {
        let socket = std::io::stdin().as_fd().try_clone_to_owned()?;
        return play(process(1, socket.into(), seed.parse()?));
    }
    for seed in threads::seeds(2) {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let theirs = TcpStream::connect(listener.local_addr()?)?;
        let ours = listener.accept()?.0;
        let mut peer = Command::new(std::env::current_exe()?);
        peer.args(["--exact", &format!("processes::{test}")]);
        peer.env(SEED, seed.to_string())
            .stdin(OwnedFd::from(theirs));
        let peer = std::thread::spawn(move || peer.output());
        play(process(0, ours, seed))?;
        let printed = String::from_utf8(peer.join().unwrap()?.stdout)?;
        assert!(printed.contains("ok. 1 passed"), "{printed}");
    }
    Ok(())
}

impl Process {
    fn run(&self, subscriber: Option<&Subscriber>) -> Result<(Tracing, Vec<Explained>), Failure> {
        let config = Config {
            communication: CommunicationConfig::Cluster {
                threads: THREADS,
                process: self.index,
                addresses: vec![String::new(); 2],
                report: false,
                zerocopy: false,
            },
            worker: WorkerConfig::default(),
        };
        let tracing = self
            .query
            .open(&config, subscriber.map(|subscriber| &subscriber.feed))?;

        self.socket.set_nodelay(true)?;
        let mut sockets = vec![Some(self.socket.try_clone()?)];
        sockets.insert(self.index, None);
        let hooks = Hooks::default();
        let local = ProcessBuilder::new_typed_vector(THREADS, hooks.refill.clone(), None);
        let (builders, links) =
            initialize_networking_from_sockets(local, sockets, self.index, THREADS, hooks)?;
        let builders = builders.into_iter().map(AllocatorBuilder::Tcp).collect();
        let found = Found::default();
        let work = self.query.work(&tracing, &found);
        let outcome = tracing.execute_from(builders, Box::new(links), config.worker, work);
        assert_eq!(
            outcome.err().map(|e| e.kind()),
            tracing.check().err().map(|e| e.kind())
        );
        let found = found.lock().unwrap().clone();
        Ok((tracing, found))
    }

    /// The model's results that are routed to this process.
    fn share(&self) -> Vec<Explained> {
        let mut results = model::results(&self.query, 2 * THREADS);
        let worker = |result: &Explained| self.query.worker_of(result.row.key) as usize;
        results.retain(|result| worker(result) / THREADS % 2 == self.index);
        results
    }

    fn assert_has_its_share(&self, mut subscriber: Option<Subscriber>) -> Outcome {
        let ((tracing, found), expected) = (self.run(subscriber.as_ref())?, self.share());
        assert_eq!(tracing.finish()?, 0);
        model::assert_same(&self.query, found, &expected);
        if let Some(subscriber) = &mut subscriber {
            subscriber.assert_whole(&self.query, &expected);
        }
        Ok(())
    }
}

#[test]
fn results_are_gathered_into_one_feed() -> Outcome {
    in_two_processes("results_are_gathered_into_one_feed", |mut process| {
        process.query.gather = true;
        let subscriber = (process.index == 0).then(Subscriber::new).transpose()?;
        process.assert_has_its_share(subscriber)
    })
}

#[test]
fn each_process_has_a_feed() -> Outcome {
    in_two_processes("each_process_has_a_feed", |process| {
        assert!(!process.share().is_empty());
        process.assert_has_its_share(Some(Subscriber::new()?))
    })
}

#[test]
fn results_are_explained_without_a_feed() -> Outcome {
    in_two_processes("results_are_explained_without_a_feed", |process| {
        process.assert_has_its_share(None)
    })
}

#[test]
fn a_failure_reaches_the_other_process() -> Outcome {
    in_two_processes("a_failure_reaches_the_other_process", |mut process| {
        process.query.sends_late_row = Some(3);
        let mut subscriber = Subscriber::new()?;
        let (tracing, _) = process.run(Some(&subscriber))?;
        let error = tracing.finish().unwrap_err();
        let (kind, start) = [
            (
                ErrorKind::Cancelled,
                "exchange_traced: process 1 failed: trace left: a row is late",
            ),
            (ErrorKind::OutOfOrder, "trace left: a row is late"),
        ][process.index];
        assert_eq!(error.kind(), kind);
        assert!(error.to_string().starts_with(start), "{error}");
        subscriber.assert_cut_short(&process.share());
        Ok(())
    })
}

#[test]
fn too_short_a_horizon_is_an_error() -> Outcome {
    in_two_processes("too_short_a_horizon_is_an_error", |mut process| {
        let query = &mut process.query;
        (query.gather, query.in_step, query.horizon) = (true, true, Some(0));
        let mut subscriber = Subscriber::new()?;
        let (tracing, _) = process.run(Some(&subscriber))?;
        if process.index == 0 {
            let error = tracing.finish().unwrap_err().to_string();
            assert!(error.contains("more than the horizon"), "{error}");
            subscriber.assert_cut_short(&process.share());
        }
        Ok(())
    })
}

#[test]
fn a_process_that_dies_is_an_error() -> Outcome {
    in_two_processes("a_process_that_dies_is_an_error", |mut process| {
        if process.index == 1 {
            // It goes as a killed process does, once the other has started.
            process.socket.read_exact(&mut [0])?;
            return Ok(process.socket.shutdown(Shutdown::Both)?);
        }
        let mut subscriber = Subscriber::new()?;
        let (tracing, _) = process.run(Some(&subscriber))?;
        let error = tracing.finish().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Io);
        assert_eq!(error.to_string(), "lost the connection to another process");
        subscriber.assert_cut_short(&process.share());
        Ok(())
    })
}

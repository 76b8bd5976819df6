//! Which workers share this process, which timely does not tell an operator.

use headwater::{Error, ErrorKind, Result};
use timely::worker::Worker;
use timely::{CommunicationConfig, Config};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Topology {
    threads: usize,
    pub process: usize,
    pub processes: usize,
}

impl Topology {
    pub fn of(config: &Config) -> Self {
        use CommunicationConfig::*;
        let (threads, process, processes) = match &config.communication {
            Thread => (1, 0, 1),
            Process(threads) | ProcessBinary(threads) => (*threads, 0, 1),
            Cluster {
                threads,
                process,
                addresses,
                ..
            } => (*threads, *process, addresses.len()),
        };
        Self {
            threads,
            process,
            processes,
        }
    }

    pub fn is_local(self, worker: usize) -> bool {
        worker.checked_div(self.threads) == Some(self.process)
    }

    /// The worker's index, if it is one of those that this topology describes.
    pub fn partition_of(self, worker: &Worker) -> Result<u32> {
        let (index, workers) = (worker.index(), worker.peers());
        let fits = self.is_local(index) && workers == self.threads * self.processes;
        u32::try_from(index).ok().filter(|_| fits).ok_or_else(|| {
            let message = format!(
                "this is worker {index} of {workers}, but the `Tracing` was opened with a config \
                 for process {} of {}, with {} threads each",
                self.process, self.processes, self.threads
            );
            Error::new(ErrorKind::InvalidArgument, message)
        })
    }
}

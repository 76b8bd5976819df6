//! The calls of `cluster.h` and `headwater_host.h`, made safe.

use std::ffi::c_void;
use std::ptr::NonNull;
use std::time::Duration;

use crate::progress::EventTimes;

pub const EVERYONE_ELSE: u32 = u32::MAX;

#[repr(C)]
#[derive(Clone, Copy)]
struct Text(*const u8, usize);

impl Text {
    fn of(bytes: &[u8]) -> Self {
        Self(bytes.as_ptr(), bytes.len())
    }

    /// # Safety
    ///
    /// The bytes must still be there.
    unsafe fn to_vec(self) -> Vec<u8> {
        // SAFETY: as the caller promised. None of these texts is empty, and so null.
        unsafe { std::slice::from_raw_parts(self.0, self.1) }.to_vec()
    }
}

#[repr(C)]
pub struct RawLayout {
    hosts: *const Text,
    host_count: usize,
    process: usize,
    workers: usize,
    fingerprint: u64,
}

pub struct Layout {
    pub hosts: Vec<String>,
    pub process: usize,
    pub workers: usize,
    pub fingerprint: u64,
}

impl RawLayout {
    /// # Safety
    ///
    /// Its pointers must be good.
    pub unsafe fn read(&self) -> Layout {
        // SAFETY: as the caller promised.
        let host = |index| unsafe { (*self.hosts.add(index)).to_vec() };
        Layout {
            hosts: (0..self.host_count)
                .map(|index| String::from_utf8_lossy(&host(index)).into_owned())
                .collect(),
            process: self.process,
            workers: self.workers,
            fingerprint: self.fingerprint,
        }
    }
}

#[repr(C)]
#[derive(Default)]
struct RawTurn {
    has_read: bool,
    has_position: bool,
    position: i64,
    wait: i64,
}

pub struct Turn {
    pub has_read: bool,
    /// The event time that the inputs have reached, unless none has anything to read.
    pub position: Option<i64>,
    pub wait: Duration,
    pub for_worker_0: Vec<Vec<u8>>,
}

type Handle = NonNull<c_void>;
type Error = Option<Handle>;
type Messages = Vec<(u32, Vec<u8>)>;

unsafe extern "C" {
    fn cluster_fail(job: Job, message: Text);
    fn cluster_worker_open(job: Job, worker: u32, workers: u32) -> Option<Handle>;
    fn cluster_worker_begin(worker: Handle) -> bool;
    fn cluster_worker_pipeline(worker: Handle) -> Handle;
    fn cluster_worker_turn(
        worker: Handle,
        may_read: bool,
        turn: &mut RawTurn,
        forward: unsafe extern "C" fn(*mut c_void, Text),
        context: *mut c_void,
    ) -> bool;
    fn cluster_worker_give(worker: Handle, message: Text) -> bool;
    fn cluster_worker_close(worker: Handle, has_finished: bool, bytes_sent: u64) -> bool;

    fn headwater_error_message(error: Handle) -> Text;
    fn headwater_error_free(error: Handle);
    fn headwater_host_count_channels(pipeline: Handle, count: &mut usize) -> Error;
    fn headwater_host_send(
        pipeline: Handle,
        channel: usize,
        send: unsafe extern "C" fn(*mut c_void, u32, Text),
        context: *mut c_void,
    ) -> Error;
    fn headwater_host_receive(pipeline: Handle, channel: usize, message: Text) -> Error;
    fn headwater_host_local_progress(
        pipeline: Handle,
        channel: usize,
        times: &mut EventTimes,
    ) -> Error;
    fn headwater_host_advance(pipeline: Handle, channels: *const EventTimes, count: usize)
    -> Error;
}

/// The run cannot go on. The job knows why, unless it was interrupted.
pub struct Stopped;

pub fn go_on(is_well: bool) -> Result<(), Stopped> {
    is_well.then_some(()).ok_or(Stopped)
}

#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Job(Handle);

// SAFETY: any thread may use a job, at any time.
unsafe impl Send for Job {}
// SAFETY: the same.
unsafe impl Sync for Job {}

impl Job {
    /// Only the first failure is reported.
    pub fn fail(self, message: &str) {
        // SAFETY: a job lasts as long as the process.
        unsafe { cluster_fail(self, Text::of(message.as_bytes())) }
    }
}

/// A worker's inputs and outputs, and its share of every stage.
pub struct WorkerPipeline {
    job: Job,
    worker: Handle,
    pipeline: Handle,
}

impl WorkerPipeline {
    pub fn open(job: Job, worker: usize, workers: usize) -> Result<Self, Stopped> {
        // SAFETY: a job lasts as long as the process, and a worker until it is closed.
        unsafe {
            let worker = cluster_worker_open(job, worker as u32, workers as u32).ok_or(Stopped)?;
            let pipeline = cluster_worker_pipeline(worker);
            Ok(Self {
                job,
                worker,
                pipeline,
            })
        }
    }

    pub fn begin(&mut self) -> Result<(), Stopped> {
        // SAFETY: the worker is open.
        go_on(unsafe { cluster_worker_begin(self.worker) })
    }

    pub fn close(self, has_finished: bool, bytes_sent: u64) -> Result<(), Stopped> {
        // SAFETY: this takes the only handle.
        go_on(unsafe { cluster_worker_close(self.worker, has_finished, bytes_sent) })
    }

    pub fn turn(&mut self, may_read: bool) -> Result<Turn, Stopped> {
        unsafe extern "C" fn forward(messages: *mut c_void, message: Text) {
            // SAFETY: the context is the vector below, and the message is lent for the call.
            unsafe { (*messages.cast::<Vec<Vec<u8>>>()).push(message.to_vec()) }
        }
        let mut turn = RawTurn::default();
        let mut for_worker_0 = Vec::<Vec<u8>>::new();
        let context = (&raw mut for_worker_0).cast();
        // SAFETY: the worker is open, and the context is only used during the call.
        go_on(unsafe { cluster_worker_turn(self.worker, may_read, &mut turn, forward, context) })?;
        Ok(Turn {
            has_read: turn.has_read,
            position: turn.has_position.then_some(turn.position),
            wait: Duration::from_micros(turn.wait.unsigned_abs()),
            for_worker_0,
        })
    }

    pub fn give_forwarded(&mut self, message: &[u8]) -> Result<(), Stopped> {
        // SAFETY: the worker is open.
        go_on(unsafe { cluster_worker_give(self.worker, Text::of(message)) })
    }

    pub fn count_channels(&mut self) -> Result<usize, Stopped> {
        let mut count = 0;
        // SAFETY: the pipeline lasts as long as the worker.
        self.check(unsafe { headwater_host_count_channels(self.pipeline, &mut count) })?;
        Ok(count)
    }

    /// The messages that wait, each with the worker that it is for.
    pub fn take(&mut self, channel: usize) -> Result<Messages, Stopped> {
        unsafe extern "C" fn send(messages: *mut c_void, worker: u32, message: Text) {
            // SAFETY: the context is the vector below, and the message is lent for the call.
            unsafe { (*messages.cast::<Messages>()).push((worker, message.to_vec())) }
        }
        let mut messages = Messages::new();
        let context = (&raw mut messages).cast();
        // SAFETY: the pipeline lasts as long as the worker, and the context for the call.
        self.check(unsafe { headwater_host_send(self.pipeline, channel, send, context) })?;
        Ok(messages)
    }

    pub fn give(&mut self, channel: usize, message: &[u8]) -> Result<(), Stopped> {
        // SAFETY: the pipeline lasts as long as the worker.
        self.check(unsafe { headwater_host_receive(self.pipeline, channel, Text::of(message)) })
    }

    pub fn promise(&mut self, channel: usize) -> Result<EventTimes, Stopped> {
        let mut times = EventTimes::START;
        // SAFETY: the pipeline lasts as long as the worker.
        self.check(unsafe { headwater_host_local_progress(self.pipeline, channel, &mut times) })?;
        Ok(times)
    }

    pub fn reach(&mut self, channels: &[EventTimes]) -> Result<(), Stopped> {
        // SAFETY: the pipeline lasts as long as the worker.
        self.check(unsafe {
            headwater_host_advance(self.pipeline, channels.as_ptr(), channels.len())
        })
    }

    fn check(&self, error: Error) -> Result<(), Stopped> {
        let Some(error) = error else { return Ok(()) };
        // SAFETY: the error has just been returned, and so is ours.
        unsafe {
            cluster_fail(self.job, headwater_error_message(error));
            headwater_error_free(error);
        }
        Err(Stopped)
    }
}

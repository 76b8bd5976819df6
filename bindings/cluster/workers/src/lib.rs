//! The workers of `headwater-cluster`. Timely gives them threads, exchange and progress; the
//! stages, the readers and the printers are native, and are reached through [`native`].

mod channel;
mod native;
mod network;
mod process;
mod progress;
mod throttle;
mod worker;

/// Runs this process's workers. A failure is left with the job.
///
/// # Safety
///
/// The job must last as long as the process, and the layout for the call.
#[unsafe(no_mangle)]
unsafe extern "C" fn cluster_execute(job: native::Job, layout: &native::RawLayout) {
    // SAFETY: as the caller promised.
    let layout = unsafe { layout.read() };
    if let Err(message) = process::execute(job, &layout) {
        job.fail(&message);
    }
}

//! Hearing of what no call can return at once, such as a subscriber that was refused.

use headwater_sys::*;

use crate::Result;
use crate::ffi::{self, constants};

constants! {
    /// How much a message matters.
    LogLevel {
        /// Something has stopped, and a later call will report it.
        Error = HEADWATER_LOG_ERROR,
        /// Something was left out or refused, and the work goes on.
        Warning = HEADWATER_LOG_WARNING,
        /// All is well.
        Info = HEADWATER_LOG_INFO,
    }
}

/// Replaces the one logger of the process. It runs on any thread, but never on two at once, and
/// must not call this crate. If it panics, the message is dropped.
pub fn set_logger<F: FnMut(LogLevel, &str) + Send + 'static>(logger: F) -> Result<()> {
    unsafe extern "C" fn log<F: FnMut(LogLevel, &str)>(
        context: usize,
        level: headwater_log_level,
        message: headwater_text,
    ) {
        // SAFETY: the context is the box made below, and calls come one at a time.
        let (logger, message) = unsafe { (&mut *(context as *mut F), ffi::string(message)) };
        ffi::ignore_panic(|| logger(LogLevel::from_raw(level), &message));
    }
    let callbacks = headwater_logger {
        size: size_of::<headwater_logger>(),
        context: Box::into_raw(Box::new(logger)) as usize,
        log: Some(log::<F>),
        finalize: Some(ffi::drop_box::<F>),
    };
    // SAFETY: the callbacks are copied.
    unsafe { ffi::check(headwater_set_logger(&callbacks)) }
}

/// Drops the logger. Nothing is logged then, as at the start.
pub fn remove_logger() {
    // SAFETY: NULL is allowed, and cannot fail.
    unsafe { headwater_error_free(headwater_set_logger(std::ptr::null())) }
}

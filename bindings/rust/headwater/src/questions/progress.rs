//! How far a long question has come.

use headwater_sys::*;

use crate::{Journal, Result, ffi};

impl Journal {
    /// Has `report` hear what share, from 0 to 1, of each later question is done. If it returns
    /// `false` or panics, the question fails with `ErrorKind::Cancelled`.
    pub fn set_progress<F>(&mut self, report: F) -> Result<()>
    where
        F: Fn(f64) -> bool + Send + Sync + 'static,
    {
        unsafe extern "C" fn call<F: Fn(f64) -> bool>(context: usize, share: f64) -> u8 {
            // SAFETY: the context is the box made below. Cursors on several threads may share it.
            let (report, mut goes_on) = (unsafe { &*(context as *const F) }, false);
            ffi::ignore_panic(|| goes_on = report(share));
            goes_on.into()
        }
        let callbacks = headwater_progress {
            size: size_of::<headwater_progress>(),
            context: Box::into_raw(Box::new(report)) as usize,
            report: Some(call::<F>),
            finalize: Some(ffi::drop_box::<F>),
        };
        // SAFETY: the journal is ours alone, and the callbacks are copied.
        unsafe { ffi::check(headwater_journal_set_progress(self.raw.get(), &callbacks)) }
    }
}

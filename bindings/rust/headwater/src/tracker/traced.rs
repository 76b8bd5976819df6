use std::mem::ManuallyDrop;
use std::ops::Deref;

use headwater_sys::*;

use crate::{Result, ffi};

/// The ancestry of one of your values, in one pointer. An input expires when the last handle that
/// reaches it is dropped. The default reaches nothing.
#[derive(Debug, Default)]
#[repr(transparent)]
pub struct Handle(headwater_handle);

impl Handle {
    /// Safety: `make` is a call of the library's that makes a handle.
    #[inline]
    pub(super) unsafe fn make(
        make: impl FnOnce(*mut headwater_handle) -> *mut headwater_error,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { ffi::fetch(make) }.map(Self)
    }

    #[inline]
    pub(super) fn raw(&self) -> headwater_handle {
        self.0
    }

    #[inline]
    pub(super) fn into_raw(self) -> headwater_handle {
        ManuallyDrop::new(self).0
    }
}

impl Clone for Handle {
    #[inline]
    fn clone(&self) -> Self {
        // SAFETY: the handle is alive. Its count saturates, so forgetting clones only leaks.
        unsafe { headwater_handle_retain(self.0) };
        Self(self.0)
    }
}

impl Drop for Handle {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: any thread may release a handle, also after its tracker is freed.
        unsafe { headwater_handle_release(self.0) }
    }
}

/// Passes handles to a C call.
#[inline]
pub(super) fn with_raw_handles<T>(
    handles: &[&Handle],
    call: impl FnOnce(&[headwater_handle]) -> T,
) -> T {
    ffi::with_array(handles.len(), |index| handles[index].0, call)
}

/// A value with its ancestry. Cloning and dropping it do the counting.
#[derive(Clone, Debug)]
pub struct Traced<T> {
    value: T,
    handle: Handle,
}

impl<T> Traced<T> {
    /// Gives a value the ancestry of a handle.
    pub fn new(value: T, handle: Handle) -> Self {
        Self { value, handle }
    }

    /// Its ancestry.
    pub fn handle(&self) -> &Handle {
        &self.handle
    }

    /// The value and its ancestry.
    pub fn into_parts(self) -> (T, Handle) {
        (self.value, self.handle)
    }

    /// Changes the value, and keeps its ancestry.
    pub fn map<U>(self, map: impl FnOnce(T) -> U) -> Traced<U> {
        Traced::new(map(self.value), self.handle)
    }

    /// Keeps the value if it passes, and otherwise lets go of its ancestry.
    pub fn filter(self, passes: impl FnOnce(&T) -> bool) -> Option<Self> {
        passes(&self.value).then_some(self)
    }

    /// Makes any number of values of this one, each with its ancestry.
    pub fn flat_map<I: IntoIterator>(
        self,
        map: impl FnOnce(T) -> I,
    ) -> impl Iterator<Item = Traced<I::Item>> {
        let Self { value, handle } = self;
        map(value)
            .into_iter()
            .map(move |value| Traced::new(value, handle.clone()))
    }
}

impl<T> Deref for Traced<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

//! What every call across the C ABI needs.

use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::Duration;

use headwater_sys::*;

use crate::{Error, ErrorKind, Result};

/// Declares an enum of the header's constants, of which a later library may have more.
macro_rules! constants {
    ($(#[$doc:meta])* $name:ident { $($(#[$each:meta])* $variant:ident = $raw:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$each])* $variant = headwater_sys::$raw as isize,)*
            /// One from a library that is newer than this crate.
            Unknown = 0,
        }

        impl $name {
            pub(crate) fn from_raw(raw: u32) -> Self {
                match raw {
                    $(headwater_sys::$raw => Self::$variant,)*
                    _ => Self::Unknown,
                }
            }
        }
    };
}
pub(crate) use constants;

/// A handle of the library's, which is freed when dropped.
#[derive(Debug)]
pub(crate) struct Owned<T> {
    pointer: *mut T,
    free: unsafe extern "C" fn(*mut T),
}

// SAFETY: a handle may be used and freed on any thread.
unsafe impl<T> Send for Owned<T> {}
// SAFETY: sharing gives only the pointer. Its users must hold `&mut`, unless the header lets their
// calls run at once.
unsafe impl<T> Sync for Owned<T> {}

impl<T> Owned<T> {
    /// Safety: `make` is as for [`fetch`], and writes a handle that `free` frees.
    pub unsafe fn new(
        free: unsafe extern "C" fn(*mut T),
        make: impl FnOnce(*mut *mut T) -> *mut headwater_error,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { fetch(make) }.map(|pointer| Self { pointer, free })
    }

    #[inline]
    pub fn get(&self) -> *mut T {
        self.pointer
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: the handle is ours, and handles may be freed in any order.
        unsafe { (self.free)(self.pointer) }
    }
}

/// Safety: `error` is what a call just returned.
#[inline]
pub(crate) unsafe fn check(error: *mut headwater_error) -> Result<()> {
    if error.is_null() {
        return Ok(());
    }
    // SAFETY: the caller's promise.
    Err(unsafe { take_error(error) })
}

#[cold]
unsafe fn take_error(raw: *mut headwater_error) -> Error {
    // SAFETY: the error is ours, and its message is copied before it is freed.
    unsafe {
        let kind = ErrorKind::from_raw(headwater_error_code(raw));
        let error = Error::new(kind, string(headwater_error_message(raw)));
        headwater_error_free(raw);
        error
    }
}

/// Makes a call that answers through a pointer.
///
/// Safety: `call` returns what the library did, and zero is a valid `T`.
#[inline]
pub(crate) unsafe fn fetch<T>(call: impl FnOnce(*mut T) -> *mut headwater_error) -> Result<T> {
    let mut answer = MaybeUninit::zeroed();
    // SAFETY: the caller's promise.
    unsafe { check(call(answer.as_mut_ptr())).map(|()| answer.assume_init()) }
}

/// Safety: unless `count` is zero, `first` points to so many items, which last for `'a`.
#[inline]
pub(crate) unsafe fn slice<'a, T>(first: *const T, count: usize) -> &'a [T] {
    if count == 0 {
        return &[];
    }
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts(first, count) }
}

/// Safety: `text` lasts for `'a`.
#[inline]
pub(crate) unsafe fn bytes<'a>(text: headwater_text) -> &'a [u8] {
    // SAFETY: the caller's promise.
    unsafe { slice(text.data.cast(), text.size) }
}

/// Safety: `text` lasts for this call. A message may quote a path that is not UTF-8.
pub(crate) unsafe fn string(text: headwater_text) -> String {
    // SAFETY: the caller's promise.
    String::from_utf8_lossy(unsafe { bytes(text) }).into_owned()
}

/// Safety: as for [`string`].
pub(crate) unsafe fn string_if_any(text: headwater_text) -> Option<String> {
    // SAFETY: the caller's promise.
    (text.size != 0).then(|| unsafe { string(text) })
}

#[inline]
pub(crate) fn text(bytes: &(impl AsRef<[u8]> + ?Sized)) -> headwater_text {
    let bytes = bytes.as_ref();
    headwater_text {
        data: bytes.as_ptr().cast(),
        size: bytes.len(),
    }
}

pub(crate) fn path(path: &Path) -> headwater_text {
    text(path.as_os_str().as_bytes())
}

/// One too long to count never comes.
pub(crate) fn timeout(timeout: Duration) -> i64 {
    timeout
        .as_nanos()
        .div_ceil(1000)
        .try_into()
        .unwrap_or(HEADWATER_FOREVER.into())
}

#[inline]
pub(crate) fn optional<T>(value: Option<&T>) -> *const T {
    value.map_or(std::ptr::null(), std::ptr::from_ref)
}

/// Passes `count` items to a C call. Up to 64 need no allocation.
#[inline]
pub(crate) fn with_array<Item: Copy, T>(
    count: usize,
    item: impl Fn(usize) -> Item,
    call: impl FnOnce(&[Item]) -> T,
) -> T {
    let mut on_stack = [const { MaybeUninit::<Item>::uninit() }; 64];
    let Some(slots) = on_stack.get_mut(..count) else {
        return call(&(0..count).map(item).collect::<Vec<_>>());
    };
    for (index, slot) in slots.iter_mut().enumerate() {
        slot.write(item(index));
    }
    // SAFETY: so many were just written.
    call(unsafe { slice(slots.as_ptr().cast(), count) })
}

/// Runs the program's code for a callback that cannot fail. A panic must not unwind into C, and the
/// panic hook has reported it.
pub(crate) fn ignore_panic(code: impl FnOnce()) {
    if let Err(panic) = catch_unwind(AssertUnwindSafe(code)) {
        // Dropping the payload may panic too.
        std::mem::forget(catch_unwind(AssertUnwindSafe(|| drop(panic))));
    }
}

/// The `finalize` of a callback whose context came from `Box::<F>::into_raw`.
pub(crate) unsafe extern "C" fn drop_box<F>(context: usize) {
    // SAFETY: it runs once, after the last call.
    ignore_panic(|| drop(unsafe { Box::from_raw(context as *mut F) }));
}

use std::sync::{Mutex, MutexGuard, PoisonError};

/// None of the user's code runs under these locks, so a panic leaves nothing half done.
pub(crate) fn lock<V>(mutex: &Mutex<V>) -> MutexGuard<'_, V> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

//! Rows on their way between two workers of one process. Only a key goes through timely, which in
//! some configurations serialises all that it carries, even between threads.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use headwater::{Error, ErrorKind, Result};

use crate::mutex::lock;

#[derive(Debug, Default)]
pub(crate) struct LocalBatches(Mutex<HashMap<u64, Box<dyn Any + Send>>>);

impl LocalBatches {
    pub fn put(&self, rows: Box<dyn Any + Send>) -> u64 {
        // Shared, so that a key never finds a batch of another `Tracing`.
        static NEXT_KEY: AtomicU64 = AtomicU64::new(0);
        let key = NEXT_KEY.fetch_add(1, Ordering::Relaxed);
        lock(&self.0).insert(key, rows);
        key
    }

    pub fn take<V: Any>(&self, key: u64) -> Result<V> {
        let rows = lock(&self.0).remove(&key);
        let rows = rows.and_then(|rows| rows.downcast().ok());
        let message = "the workers of a process must share one `Tracing`";
        rows.map(|rows| *rows)
            .ok_or_else(|| Error::new(ErrorKind::InvalidArgument, message))
    }
}

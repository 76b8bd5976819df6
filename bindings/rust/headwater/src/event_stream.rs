//! A reader for async programs.

use std::pin::Pin;
use std::sync::mpsc::{Receiver, TryRecvError, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll, Waker};
use std::thread;

use crate::{Canceller, Error, ErrorKind, Event, Reader, Result};

/// How far the thread reads ahead of the program.
const BUFFERED_EVENTS: usize = 16;

/// A [`Reader`]'s events as a [`futures_core::Stream`], for any executor. A thread of its own waits
/// for them and decodes them, until the stream is dropped.
///
/// Like the reader's iterator, it gives `None` after [`Event::End`] or an error, and can then be
/// polled again to go on from there. Dropping a pending `next()` loses nothing.
#[derive(Debug)]
pub struct EventStream {
    events: Receiver<Option<Result<Event>>>,
    waker: Arc<Mutex<Option<Waker>>>,
    canceller: Canceller,
}

impl Reader {
    /// Its events, for an async program. Needs the feature `stream`.
    pub fn into_stream(mut self) -> Result<EventStream> {
        let (sender, events) = sync_channel(BUFFERED_EVENTS);
        let stream = EventStream {
            events,
            waker: Arc::default(),
            canceller: self.canceller(),
        };
        let waker = stream.waker.clone();
        let read = move || {
            while sender.send(self.next()).is_ok() {
                let waiting = waker.lock().unwrap_or_else(PoisonError::into_inner).take();
                waiting.into_iter().for_each(Waker::wake);
            }
        };
        let started = thread::Builder::new()
            .name("headwater:read".into())
            .spawn(read);
        started
            .map(|_| stream)
            .map_err(|error| Error::new(ErrorKind::Io, format!("cannot start a thread: {error}")))
    }
}

impl futures_core::Stream for EventStream {
    type Item = Result<Event>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<Result<Event>>> {
        // Locked first, so that an event which comes just after the look finds the waker.
        let mut waker = self.waker.lock().unwrap_or_else(PoisonError::into_inner);
        match self.events.try_recv() {
            Ok(next) => Poll::Ready(next),
            Err(TryRecvError::Disconnected) => Poll::Ready(None),
            Err(TryRecvError::Empty) => {
                *waker = Some(context.waker().clone());
                Poll::Pending
            }
        }
    }
}

impl Drop for EventStream {
    fn drop(&mut self) {
        self.canceller.cancel();
    }
}

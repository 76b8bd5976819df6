//! How a dataflow's timestamps stand for event times.

use std::time::Duration;

use headwater::{Error, ErrorKind, Result, Timestamp};
use timely::order::TotalOrder;
use timely::progress::frontier::MutableAntichain;

/// A timely timestamp that counts ticks since 1970. The [`Tracing`](crate::Tracing) knows how long
/// a tick is.
pub trait Ticks: timely::progress::Timestamp + TotalOrder {
    /// The count, or the nearest that fits.
    fn to_ticks(&self) -> i64;

    /// The timestamp with that count, or the nearest that there is.
    fn from_ticks(ticks: i64) -> Self;
}

macro_rules! ticks {
    ($($integer:ty),*) => {$(
        impl Ticks for $integer {
            fn to_ticks(&self) -> i64 {
                i64::try_from(*self).unwrap_or(i64::MAX)
            }

            fn from_ticks(ticks: i64) -> Self {
                Self::try_from(ticks).unwrap_or(if ticks < 0 { Self::MIN } else { Self::MAX })
            }
        }
    )*};
}

ticks!(u32, u64, usize, i32, i64);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    tick: i64,
}

impl Clock {
    pub fn new(tick: Duration) -> Result<Self> {
        micros(tick, "a tick").map(|tick| Self { tick })
    }

    /// The earliest event time that a row under this timestamp may have.
    pub fn time(self, stamp: &impl Ticks) -> Timestamp {
        Timestamp::from_micros(stamp.to_ticks().saturating_mul(self.tick))
    }

    /// The latest timestamp that a row of this time may have.
    pub fn stamp<T: Ticks>(self, time: Timestamp) -> T {
        T::from_ticks(time.as_micros().div_euclid(self.tick))
    }

    /// No row that is yet to come has an earlier time.
    pub fn watermark<T: Ticks>(self, frontier: &MutableAntichain<T>) -> Timestamp {
        let frontier = frontier.frontier();
        frontier.first().map_or(Timestamp::MAX, |at| self.time(at))
    }

    /// A row behind its timestamp could miss its window or its match, depending on the schedule.
    /// Refusing every such row keeps results the same from run to run.
    pub fn check<T: Ticks, D>(self, stamp: &T, rows: &[(Timestamp, D)]) -> Result<()> {
        let earliest = self.time(stamp);
        let Some((late, _)) = rows.iter().find(|(time, _)| *time < earliest) else {
            return Ok(());
        };
        let (late, earliest, tick) = (late.as_micros(), earliest.as_micros(), self.tick);
        let message = format!(
            "a row is late: its time is {late} µs, but it was sent at the timestamp {stamp:?}, \
             which in ticks of {tick} µs is {earliest} µs"
        );
        Err(Error::new(ErrorKind::OutOfOrder, message))
    }
}

/// The length of a tick or of a window.
pub(crate) fn micros(length: Duration, what: &str) -> Result<i64> {
    match i64::try_from(length.as_micros()) {
        Ok(micros) if micros > 0 && length.subsec_nanos() % 1000 == 0 => Ok(micros),
        _ => Err(Error::new(
            ErrorKind::InvalidArgument,
            format!("{what} must be a whole number of microseconds above zero, not {length:?}"),
        )),
    }
}

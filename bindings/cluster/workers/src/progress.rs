//! The timestamp by which timely follows a channel.

use serde::{Deserialize, Serialize};
use timely::PartialOrder;
use timely::progress::timestamp::Refines;
use timely::progress::{PathSummary, Timestamp};

/// What `headwater_host.h` calls progress.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct EventTimes {
    watermark: i64,
    horizon: i64,
}

impl EventTimes {
    pub const START: Self = Self::both(i64::MIN);
    pub const END: Self = Self::both(i64::MAX);

    const fn both(time: i64) -> Self {
        Self {
            watermark: time,
            horizon: time,
        }
    }
}

/// Three lower bounds that move independently, so that one frontier gives the least of each over
/// all workers and all messages on their way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Progress {
    pub times: EventTimes,
    /// See [`crate::pace`].
    pub round: u64,
}

impl Progress {
    pub const END: Self = Self {
        times: EventTimes::END,
        round: u64::MAX,
    };

    pub fn least(self, other: &Self) -> Self {
        Self {
            times: EventTimes {
                watermark: self.times.watermark.min(other.times.watermark),
                horizon: self.times.horizon.min(other.times.horizon),
            },
            round: self.round.min(other.round),
        }
    }
}

impl PartialOrder for Progress {
    fn less_equal(&self, other: &Self) -> bool {
        self.least(other) == *self
    }
}

impl Timestamp for Progress {
    type Summary = ();

    fn minimum() -> Self {
        Self {
            times: EventTimes::START,
            round: 0,
        }
    }
}

impl PathSummary<Progress> for () {
    fn results_in(&self, progress: &Progress) -> Option<Progress> {
        Some(*progress)
    }

    fn followed_by(&self, (): &()) -> Option<()> {
        Some(())
    }
}

impl Refines<()> for Progress {
    fn to_inner((): ()) -> Self {
        Self::minimum()
    }

    fn to_outer(self) {}

    fn summarize((): ()) {}
}

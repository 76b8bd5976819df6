use std::fmt;
use std::ops::{Add, Bound, RangeBounds, Sub};
use std::time::{Duration, SystemTime};

use headwater_sys::HEADWATER_NO_TIME;

/// Microseconds since 1970-01-01T00:00:00Z. Arithmetic saturates, at times that no row may have.
///
/// It is displayed as the command prints it, such as `2024-03-01T01:20:00Z`. With the feature
/// `serde`, it is serialised as the number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Timestamp(i64);

impl Timestamp {
    /// The end of time: the watermark of a stream that has ended.
    pub const MAX: Self = Self(i64::MAX);

    /// The time so many microseconds after the epoch.
    pub const fn from_micros(micros: i64) -> Self {
        Self(micros)
    }

    /// The time so many seconds after the epoch.
    pub const fn from_secs(secs: i64) -> Self {
        Self(secs.saturating_mul(1_000_000))
    }

    /// Microseconds since the epoch.
    pub const fn as_micros(self) -> i64 {
        self.0
    }

    /// Seconds since the epoch, rounded down.
    pub const fn as_secs(self) -> i64 {
        self.0.div_euclid(1_000_000)
    }

    pub(crate) fn from_raw(raw: i64) -> Option<Self> {
        (raw != HEADWATER_NO_TIME).then_some(Self(raw))
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (secs, micros) = (self.as_secs(), self.0.rem_euclid(1_000_000));
        let (year, month, day) = date_of(secs.div_euclid(86_400));
        let [hour, minute, second] = [(86_400, 3600), (3600, 60), (60, 1)]
            .map(|(within, unit)| secs.rem_euclid(within) / unit);
        let time = format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}");
        f.pad(&match micros {
            0 => format!("{time}Z"),
            _ => format!("{time}.{micros:06}Z"),
        })
    }
}

/// The Gregorian year, month and day. Counting years from March puts each leap day last.
fn date_of(days_since_1970: i64) -> (i64, i64, i64) {
    const DAYS_IN_400_YEARS: i64 = 146_097;
    let days = days_since_1970 + 719_468; // since 1 March of the year 0
    let era = days.div_euclid(DAYS_IN_400_YEARS);
    let day = days.rem_euclid(DAYS_IN_400_YEARS);
    let year = (day - day / 1460 + day / 36_524 - day / 146_096) / 365;
    let day = day - (365 * year + year / 4 - year / 100);
    let month = (5 * day + 2) / 153;
    let day = day - (153 * month + 2) / 5 + 1;
    (400 * era + year + month / 10, (month + 2) % 12 + 1, day)
}

/// The first time in a range, and the first after it.
pub(crate) fn bounds(times: impl RangeBounds<Timestamp>) -> (i64, i64) {
    let from = match times.start_bound() {
        Bound::Included(time) => time.as_micros(),
        Bound::Excluded(time) => time.as_micros().saturating_add(1),
        Bound::Unbounded => i64::MIN,
    };
    let to = match times.end_bound() {
        Bound::Included(time) => time.as_micros().saturating_add(1),
        Bound::Excluded(time) => time.as_micros(),
        Bound::Unbounded => i64::MAX,
    };
    (from, to)
}

pub(crate) fn micros(duration: Duration) -> i64 {
    duration.as_micros().try_into().unwrap_or(i64::MAX)
}

impl Add<Duration> for Timestamp {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(micros(duration)))
    }
}

impl Sub<Duration> for Timestamp {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        Self(self.0.saturating_sub(micros(duration)))
    }
}

impl From<SystemTime> for Timestamp {
    /// Rounds down to a microsecond.
    fn from(time: SystemTime) -> Self {
        match time.duration_since(SystemTime::UNIX_EPOCH) {
            Ok(after) => Self(0) + after,
            Err(before) => Self(0) - before.duration().saturating_add(Duration::from_nanos(999)),
        }
    }
}

impl From<Timestamp> for SystemTime {
    fn from(time: Timestamp) -> Self {
        let distance = Duration::from_micros(time.0.unsigned_abs());
        if time.0 < 0 {
            Self::UNIX_EPOCH - distance
        } else {
            Self::UNIX_EPOCH + distance
        }
    }
}

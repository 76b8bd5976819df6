//! chrono's times as cells. A `NaiveDateTime` is taken to be in UTC.

use chrono::{DateTime, NaiveDateTime, TimeZone, Utc};

use crate::{Error, FromValue, Result, Timestamp, ToValue, Type, Value};

impl<Zone: TimeZone> From<DateTime<Zone>> for Timestamp {
    /// Rounds down to a microsecond.
    fn from(time: DateTime<Zone>) -> Self {
        Self::from_micros(time.timestamp_micros())
    }
}

impl TryFrom<Timestamp> for DateTime<Utc> {
    type Error = Error;

    /// Fails outside chrono's range, as for [`Timestamp::MAX`]. A row's time is never outside it.
    fn try_from(time: Timestamp) -> Result<Self> {
        Self::from_timestamp_micros(time.as_micros())
            .ok_or_else(|| Error::invalid(format!("{time} is out of chrono's range")))
    }
}

impl<Zone: TimeZone> ToValue for DateTime<Zone> {
    const TYPE: Type = Type::Timestamp;

    fn to_value(&self) -> Value<'_> {
        Value::Timestamp(self.to_utc().into())
    }
}

impl ToValue for NaiveDateTime {
    const TYPE: Type = Type::Timestamp;

    fn to_value(&self) -> Value<'_> {
        Value::Timestamp(self.and_utc().into())
    }
}

impl FromValue<'_> for DateTime<Utc> {
    fn from_value(value: Value) -> Result<Self> {
        Timestamp::from_value(value)?.try_into()
    }
}

impl FromValue<'_> for NaiveDateTime {
    fn from_value(value: Value) -> Result<Self> {
        DateTime::<Utc>::from_value(value).map(|time| time.naive_utc())
    }
}

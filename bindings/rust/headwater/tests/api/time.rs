use std::time::Duration;

use chrono::{DateTime, FixedOffset, NaiveDateTime, Utc};
use headwater::ErrorKind::{InvalidArgument, InvalidOption};
use headwater::Tracker;

use crate::*;

#[test]
fn a_timestamp_is_displayed_as_the_command_prints_it() -> Outcome {
    assert_eq!(
        Timestamp::from_micros(-1).to_string(),
        "1969-12-31T23:59:59.999999Z"
    );
    assert_eq!(format!("{:>21}", at(951_782_400)), " 2000-02-29T00:00:00Z");
    assert_eq!(Timestamp::MAX.to_string(), "294247-01-10T04:00:54.775807Z");
    assert!(
        Timestamp::from_micros(i64::MIN)
            .to_string()
            .starts_with("-290308-12-21")
    );
    for time in (-62_135_596_800..253_402_300_800)
        .step_by(4_000_037)
        .map(at)
    {
        assert_eq!(
            time.to_string(),
            format!("{:?}", DateTime::<Utc>::try_from(time)?)
        );
    }
    Ok(())
}

#[test]
fn chronos_times_are_cells() -> Outcome {
    #[derive(ToRow)]
    struct Local {
        ts: DateTime<FixedOffset>,
        n: i64,
    }
    let ts: DateTime<FixedOffset> = "1970-01-01T05:29:59.9999999+05:30".parse()?;
    let (mut pipeline, source) = over_points("SELECT ts FROM points", &Options::new());
    pipeline.push(source, &Local { ts, n: 1 })?;
    let row = pipeline.results().next().unwrap()?;
    assert_eq!(row.time(), Some(Timestamp::from_micros(-1)));
    assert_eq!(Timestamp::from(ts), row.get::<DateTime<Utc>>("ts")?.into());
    assert_eq!(
        row.get::<NaiveDateTime>("ts")?,
        "1969-12-31T23:59:59.999999".parse()?
    );
    assert_fails(
        DateTime::<Utc>::try_from(Timestamp::MAX),
        InvalidArgument,
        "range",
    );
    Ok(())
}

#[test]
fn an_option_may_be_a_duration() -> Outcome {
    let open = |horizon| Tracker::open_with(&Options::new().set_duration("horizon", horizon), None);
    open(Duration::ZERO)?;
    open(Duration::from_secs(400 * 86_400))?;
    assert_fails(open(Duration::MAX), InvalidOption, "horizon");
    let no_duration = Options::new().set_duration("provenance", Duration::from_nanos(1001));
    assert_fails(
        Tracker::open_with(&no_duration, None),
        InvalidOption,
        "2 microseconds",
    );
    Ok(())
}
